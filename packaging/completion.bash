# shellcheck shell=bash
# Completion for jdump-analyze.

_jdump_analyze() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} command='' choices='' each
  local commands='threads summary deadlocks info memory objects histogram inspect hprof ps capture watch compare triage slim'
  # Bash makes three words of --format=json.
  if [[ $word == = ]]; then
    word=''
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ -n $command || " $commands " != *" $each "* ]] || command=$each
  done

  COMPREPLY=()
  case $option in
    --format)
      case $command in
        compare) choices='text json html' ;;
        triage) choices='text json junit markdown' ;;
        memory | objects | histogram | inspect | ps) choices='text json' ;;
        *) choices='text json jstack html' ;;
      esac ;;
    --fail-on) choices='deadlock starvation timed_cycle gc_pressure memory abandoned blocked_service spinning exhaustion bottleneck saturation pile_up thread_leak stuck shutdown crash exception incomplete' ;;
    --heap) choices='auto always never' ;;
    --state)
      choices='RUNNABLE BLOCKED WAITING TIMED_WAITING PARKED SLEEPING IN_OBJECT_WAIT IN_NATIVE INTERRUPTED SUSPENDED' ;;
    --jdk | --sysroot | --dir) mapfile -t COMPREPLY < <(compgen -d -- "$word") ;;
    --pid) choices=$(pgrep -x java 2>/dev/null) ;;
    --thread | --frame | --count | --interval | --timeout | --top | --depth | --elements) ;;
    *)
      if [[ $word == -* ]]; then
        choices='--format --output --mixed --locals --secrets --locks --heap --thread --state --frame --fail-on --known
          --pid --whole --count --interval --dir --timeout --top --depth --elements --waste --keys --jdk --sysroot --help --version'
      else
        mapfile -t COMPREPLY < <(compgen -f -- "$word")
        [[ $COMP_CWORD -ne 1 ]] || choices=$commands
      fi ;;
  esac
  # Of a list, only the last item is completed.
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -P "${word%"${word##*,}"}" -W "$choices" -- "${word##*,}")
}

complete -o filenames -F _jdump_analyze jdump-analyze

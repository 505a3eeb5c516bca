# shellcheck shell=bash
# Sourced by whatever takes the core of a JVM that it started.

# Small enough that even a gcore, which writes out reserved memory too, stays modest.
export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX:-1}
# shellcheck disable=SC2034
SMALL_JVM=(-Xmx96m -Xss512k -XX:ReservedCodeCacheSize=24m -XX:CompressedClassSpaceSize=24m)

# choose_vm_options JDK JVM_OPTION...: sets vm_options for running scenarios, and openj9 if the JDK is one.
# Unless -Xjit asks for the defaults, nothing is compiled in the background, so the tier of a frame follows from the number of calls.
choose_vm_options() {
  openj9=$(find -L "$1" -name 'libj9vm*.so' -print -quit 2>/dev/null || true)
  if [[ -z $openj9 ]]; then
    vm_options=("${SMALL_JVM[@]}" -Xbatch -XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions
      -XX:+DisplayVMOutputToStderr -XX:MaxJavaStackTraceDepth=5000 -XX:ErrorFile=hs_err.log
      -XX:CompileCommand=quiet '-XX:CompileCommand=dontinline,scenarios.Gate::run')
    return
  fi
  local out_of_memory='events=systhrow,filter=java/lang/OutOfMemoryError,range=1..1,request=exclusive+preempt'
  vm_options=(-Xmx64m -Xshareclasses:none -Dcom.ibm.tools.attach.enable=no -Xdump:none
    '-Xdump:java:events=user,request=exclusive+preempt,file=javacore.txt'
    '-Xdump:java:events=gpf+abort,file=javacore.txt' '-Xdump:system:events=gpf+abort,file=core.j9'
    "-Xdump:java:$out_of_memory,file=javacore.txt" "-Xdump:system:$out_of_memory,file=core.j9")
  [[ " $* " =~ ' -X'(int|jit)' ' ]] || vm_options+=(-Xcodecachetotal32m -XcompilationThreads1
    '-Xjit:disableAsyncCompilation,limit={scenarios/*},dontInline={scenarios/Gate.run*}')
}

# True where the kernel writes a core into the process's own folder.
kernel_writes_cores() {
  [[ $(</proc/sys/kernel/core_pattern) =~ ^[^/|@]+$ && $(ulimit -H -c) == unlimited ]]
}

# take_core kernel|gcore PID: ends PID, a child that runs in this folder, and leaves ./core.
take_core() {
  local dumper=$1 pid=$2
  if [[ $dumper == kernel ]]; then
    kill -ABRT "$pid"
  else
    gcore -o core "$pid" >gcore.log 2>&1 || cat gcore.log >&2
    kill -KILL "$pid"
  fi
  wait "$pid" 2>/dev/null || true
  keep_core
}

# take_core_in FUNCTION PID: the same, with gdb, at the moment when a thread enters the function.
take_core_in() {
  timeout 120 gdb --batch --nx --pid "$2" -ex 'handle all nostop noprint pass' -ex "break $1" \
    -ex continue -ex 'gcore core' -ex kill >gcore.log 2>&1 || cat gcore.log >&2
  kill -KILL "$2" 2>/dev/null || true
  wait "$2" 2>/dev/null || true
  keep_core
}

# As take_core, for an OpenJ9 that dumps on SIGQUIT, and tells ./jvm.log when it has.
take_openj9_dumps() {
  local dumper=$1 pid=$2
  kill -QUIT "$pid"
  until grep -q 'Processed dump event' jvm.log; do
    kill -0 "$pid"
    sleep 0.05
  done
  if [[ $dumper == gcore ]]; then
    take_core gcore "$pid"
    return
  fi
  kill -KILL "$pid"
  wait "$pid" 2>/dev/null || true
  keep_core
}

# The kernel's pattern decides the name, so the core is known as the largest file.
keep_core() {
  local largest
  largest=$(find . -maxdepth 1 -type f -size +1M -printf '%s %f\n' | sort -rn | sed -n '1s/^[0-9]* //p')
  if [[ -z $largest ]]; then
    echo "no core was written in $PWD" >&2
    return 1
  fi
  [[ $largest == core ]] || mv "$largest" core
  fallocate --dig-holes core 2>/dev/null || true
}

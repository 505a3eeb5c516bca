# shellcheck shell=bash
# Sourced by the scripts that unpack packages of another release or processor of Debian. The
# machine's own packages and apt state stay as they are.

# work_beside FOLDER: changes to a scratch folder that can be renamed to FOLDER, and goes at the exit.
work_beside() {
  mkdir -p "$(dirname "$1")"
  scratch=$(mktemp -d "$(dirname "$1")/.unpacking-XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
  mkdir -p lists/partial cache none root
  touch status
}

# Prints the mirror that this machine's apt uses.
debian_mirror() {
  local mirror
  # shellcheck disable=SC2016  # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  if [[ -z $mirror ]]; then
    echo "${0##*/}: apt knows no mirror of Debian; run apt-get update" >&2
    exit 1
  fi
  echo "$mirror"
}

# use_debian SUITE ARCHITECTURE [deb-src]: from now on, that is what other_apt fetches from.
use_debian() {
  local mirror
  mirror=$(debian_mirror)
  echo "${3:-deb} [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" >sources.list
  cat >apt.conf <<TEXT
Dir::State::Lists "$scratch/lists";
Dir::State::Status "$scratch/status";
Dir::Cache "$scratch/cache";
Dir::Cache::Archives "$scratch";
Dir::Etc::SourceList "$scratch/sources.list";
Dir::Etc::SourceParts "$scratch/none";
Acquire::Languages "none";
APT::Architecture "$2";
#clear APT::Architectures;
APT::Architectures { "$2"; };
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
TEXT
  other_apt --error-on=any update
}

other_apt() { apt-get -qq -c apt.conf "$@"; }

# Moves the files of all that has been fetched into ./root.
unpack_packages() {
  local package
  for package in *.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --no-same-owner --directory root
    rm "$package"
  done
}

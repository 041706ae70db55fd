# shellcheck shell=bash
# Sourced by the other scripts: exports JAVA_HOME as a JDK 25 or later, or says how to get one and exits.

is_recent_jdk() {
  local line
  [[ -x $1/bin/javac && -f $1/release ]] || return 1
  while IFS= read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]]; then
      ((BASH_REMATCH[1] >= 25))
      return
    fi
  done <"$1/release"
  return 1
}

find_jdk() {
  local home on_path
  on_path=$(command -v javac) && on_path=$(readlink -f "$on_path")
  for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/* /usr/lib64/jvm/* /opt/java/* \
    /Library/Java/JavaVirtualMachines/*/Contents/Home /opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
    "$HOME"/.sdkman/candidates/java/* "$HOME"/.jdks/* "$HOME"/.local/share/mise/installs/java/*; do
    if is_recent_jdk "$home"; then
      export JAVA_HOME=$home
      return
    fi
  done
  cat >&2 <<'MESSAGE'
Cannot find a JDK 25, which builds and runs DVT
  hint: install one, then run this again, with JAVA_HOME set if it is in an unusual place:
    Debian, Ubuntu:  sudo apt-get install openjdk-25-jdk-headless
    macOS:           brew install openjdk@25
    anywhere:        https://adoptium.net/temurin/releases/?version=25
MESSAGE
  exit 2
}

find_jdk

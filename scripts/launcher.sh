#!/bin/sh
# agent-stream, self-unpacking: this header, then the gzipped program, then the gzipped Deno runtime.
# The npm package's copy has no runtime at its end, and takes the one that npm installed.
# The first start unpacks both into the user's cache. Later starts use only shell built-ins and exec.
# Variables start with _as_ because assigning to a name the caller exported would change it for workers.
_as_app=@APP@
_as_runtime=@RUNTIME@
_as_platform=@PLATFORM@

case $0 in
  /*) _as_self=$0 ;;
  *) _as_self=$PWD/${0#./} ;;
esac

# Deno cannot start in a deleted folder.
[ . -ef "$PWD" ] || env pwd -P >/dev/null 2>&1 || { cd / && export AGENT_STREAM_FOLDER_GONE=1; }

# Never run code from a folder that someone else owns.
_as_ready() {
  [ -O "$1" ] && [ -x "$1/$_as_runtime/agent-stream" ] && [ -f "$1/$_as_app/main.js" ]
}

# A shared folder such as /tmp may hold a link that someone else planted.
_as_find_spare() {
  case ${TMPDIR-} in
    /*) _as_spare=$TMPDIR/agent-stream-$(id -u) ;;
    *) _as_spare=/tmp/agent-stream-$(id -u) ;;
  esac
  [ ! -L "$_as_spare" ]
}

# Exits unless this file suits the machine. Without uname nothing is known, so nothing is refused.
_as_check_platform() {
  [ "$_as_platform" != npm ] && _as_uname=$(uname -sm 2>/dev/null) || return 0
  case $_as_uname in
    "Linux x86_64") _as_here=linux-x64 ;;
    "Linux aarch64" | "Linux arm64") _as_here=linux-arm64 ;;
    "Darwin x86_64") _as_here=macos-x64 ;;
    "Darwin arm64") _as_here=macos-arm64 ;;
    *) _as_here= ;;
  esac
  [ "$_as_here" != "$_as_platform" ] || return 0
  # A shell under Rosetta takes an Apple chip for Intel.
  [ "$_as_here $_as_platform" = "macos-x64 macos-arm64" ] &&
    [ "$(PATH=$PATH:/usr/sbin sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ] && return
  _as_advice=${_as_here:+Use agent-stream-$_as_here.}
  printf 'agent-stream: this file is built for %s, but this machine is %s. %s\n' "$_as_platform" \
    "${_as_here:-$_as_uname}" "${_as_advice:-There are builds only for Linux and macOS, on x64 and arm64.}" >&2
  exit 126
}

# Sets _as_deno to the runtime that npm installed beside this file or above it, or exits.
_as_find_npm_runtime() {
  _as_at=$_as_self
  while _as_link=$(readlink "$_as_at"); do
    case $_as_link in /*) _as_at=$_as_link ;; *) _as_at=${_as_at%/*}/$_as_link ;; esac
  done
  _as_at=$(cd -P "${_as_at%/*}" && pwd -P)
  while [ -n "$_as_at" ]; do
    for _as_deno in "$_as_at"/node_modules/@deno/*/deno; do
      [ "$("$_as_deno" -V 2>/dev/null </dev/null)" = "deno ${_as_runtime#runtime-deno-}" ] && return
    done
    _as_at=${_as_at%/*}
  done
  printf 'agent-stream: npm installed no runtime that starts on this machine (%s). %s\n' "$(uname -sm)" \
    'It needs macOS or Linux with glibc, on x64 or arm64. There, install it again with --include=optional.' >&2
  exit 126
}

_as_print_runtime() {
  if [ "$_as_platform" = npm ]; then cat "$_as_deno"; else tail -c +@RUNTIME_START@ "$_as_self" | gzip -dc; fi
}

# Racing first starts need no lock: each renames whole, identical files into place, and main.js goes last.
_as_unpack() (
  umask 077
  mkdir -p "$1" && [ -O "$1" ] && chmod 700 "$1" && cd "$1" || exit
  _as_stage=$(mktemp -d .unpack-XXXXXX) || exit
  trap 'rm -rf "$_as_stage"' EXIT
  trap 'exit 1' HUP INT TERM
  unset GZIP TAR_OPTIONS
  mkdir -p "$_as_runtime" "$_as_app" || exit
  if [ ! -x "$_as_runtime/agent-stream" ]; then
    _as_print_runtime >"$_as_stage/runtime" && chmod 700 "$_as_stage/runtime" || exit
    [ -x "$_as_stage/runtime" ] || { echo "programs cannot run from $1" >&2 && exit 1; }
    [ -x "$_as_runtime/agent-stream" ] || mv -f "$_as_stage/runtime" "$_as_runtime/agent-stream" || exit
  fi
  tail -c +@APP_START@ "$_as_self" 2>/dev/null | head -c @APP_SIZE@ | gzip -dc >"$_as_stage/app.tar" &&
    tar -xmof "$_as_stage/app.tar" -C "$_as_stage" &&
    mv "$_as_stage/$_as_app/main.js" "$_as_stage" || exit
  mv -f "$_as_stage/$_as_app"/* "$_as_app" || exit
  mv -f "$_as_stage/main.js" "$_as_app"
)

# Removes the builds that no process runs from and that were not used for 30 days. Only a first start pays for this.
_as_tidy() (
  cd "$1" || exit
  for _as_old in app-* runtime-* .unpack-* .old-*; do
    case $_as_old in "$_as_app" | "$_as_runtime") continue ;; esac
    [ -d "$_as_old" ] && [ ! -L "$_as_old" ] || continue
    # Releases before the "used" file leave only the time at which they were read.
    _as_recent=$(find "$_as_old" -mtime -30 -o -type f -atime -30) && [ -z "$_as_recent" ] || continue
    _as_running=$(ps -A -ww -o args=) && [ -n "$_as_running" ] || exit
    case $_as_running in *"/$_as_old/"*) continue ;; esac
    # In one step, so that half a build never passes for a whole one.
    mv "$_as_old" ".old-$$" && rm -rf ".old-$$"
  done
)

_as_try() {
  _as_check_platform
  [ "$_as_platform" != npm ] || _as_find_npm_runtime
  _as_problem=$(_as_unpack "$1" 2>&1 </dev/null)
  _as_ready "$1" || return
  _as_tidy "$1" >/dev/null 2>&1 </dev/null || true
}

_as_cache=
case ${XDG_CACHE_HOME-} in
  /*) _as_cache=$XDG_CACHE_HOME/agent-stream ;;
  *) case ${HOME-} in /*) [ ! -O "$HOME" ] || _as_cache=$HOME/.cache/agent-stream ;; esac ;;
esac

if _as_ready "$_as_cache"; then
  :
elif _as_find_spare && _as_ready "$_as_spare"; then
  _as_cache=$_as_spare
elif [ -n "$_as_cache" ] && _as_try "$_as_cache"; then
  :
elif _as_find_spare && _as_try "$_as_spare"; then
  _as_cache=$_as_spare
else
  _as_problem=$(printf '%s\n' "${_as_problem:-it is not a folder of your own}" | sed -n '/./{p;q;}')
  printf 'agent-stream: cannot unpack into %s (%s). %s\n' "${_as_cache:+$_as_cache or }$_as_spare" "$_as_problem" \
    'Set XDG_CACHE_HOME to a writable folder with 200 MB free; if this file is damaged, copy it again.' >&2
  exit 126
fi

true 2>/dev/null >"$_as_cache/$_as_app/used" >"$_as_cache/$_as_runtime/used"

# The caller's runtime settings are meant for their own programs. They are set aside here ("=VALUE", or empty when
# unset), and the first statement of main.js puts them back.
for _as_name in DENO_DIR DENO_NO_UPDATE_CHECK DENO_NO_PACKAGE_JSON DENO_DISABLE_NODE_SHIM DENO_V8_FLAGS DENO_COMPAT \
  DENO_COVERAGE_DIR DENO_CERT NODE_OPTIONS; do
  eval "export AGENT_STREAM_SAVED_$_as_name=\"\${$_as_name+=}\${$_as_name-}\""
  unset "$_as_name"
done
export DENO_DIR="$_as_cache/$_as_app/cache" DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1 DENO_DISABLE_NODE_SHIM=1
export AGENT_STREAM_LAUNCHER="$_as_self"
# Deno keeps compiled code by file, and for one set of flags, so a hook starts from its own copy of main.js.
case ${1-} in
  hook) _as_main=hook-main.js _as_flags=@HOOK_V8_FLAGS@ ;;
  *) _as_main=main.js _as_flags=@V8_FLAGS@ ;;
esac
# Without -q, Deno wipes its progress bar, and the screen below the cursor, whenever it loads a module.
exec "$_as_cache/$_as_runtime/agent-stream" run -A -q --no-config --no-lock --no-npm --no-remote "$_as_flags" \
  "$_as_cache/$_as_app/$_as_main" "$@"

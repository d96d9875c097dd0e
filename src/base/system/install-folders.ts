/** The folders under the home that the program may be installed in, the usual one first. */
export const HOME_INSTALL_FOLDERS = [".local/bin", "bin", ".deno/bin"] as const;

/** Every folder to look for it in, as shell text to add to PATH. A login over ssh often leaves them out. */
export const INSTALL_PATH: string = [
  ...HOME_INSTALL_FOLDERS.map((folder) => `"$HOME/${folder}"`),
  ...["/usr/local/bin", "/opt/homebrew/bin"],
].join(":");

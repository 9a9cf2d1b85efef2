// Light or dark: the system's, until the reader chooses.
const KEY = "rackmedic.theme";
const root = document.documentElement;
root.dataset.theme = localStorage.getItem(KEY) ?? "";

export function isDark() {
  return root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

export function switchTheme() {
  root.dataset.theme = isDark() ? "light" : "dark";
  localStorage.setItem(KEY, root.dataset.theme);
}

// Light or dark: the system's setting, until the reviewer chooses.

const THEME = "labelkin-theme";
const { dataset } = document.documentElement;

if (localStorage.getItem(THEME)) dataset.theme = localStorage.getItem(THEME);

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
  localStorage.setItem(THEME, dataset.theme);
}

"""Build the Windows installer, and try it under Wine as a user would, from install to uninstall."""

import argparse
import json
import re
import shutil
import sys
from pathlib import Path

from build import build_windows
from payload import install_packages, pinned_packages
from tools import CACHE, HERE, ROOT, say
from wine import Wine, fresh_windows

MOST_BYTES = 600_000_000
KEYS = {
    "entry": r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\fdagui",
    "project": r"HKCU\Software\Classes\.fdaproject",
    "model": r"HKCU\Software\Classes\.fdamodel",
}
# Longer than NSIS's strings, and with a variable that must stay unexpanded.
USERS_PATH = ";".join([r"%USERPROFILE%\tools", *(rf"C:\tool {n}\bin" for n in range(90))])
ONE_FILE_PLUGIN = '''
from fdagui.plugin import Preprocessor, hookimpl

class Double(Preprocessor):
    """Doubles each curve."""
    id = "double"
    def apply(self, curves, /):
        return curves.with_values(2 * curves.values)

@hookimpl
def fdagui_methods():
    return [Double]
'''


def expect(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {fault}")


class Trial:
    def __init__(self, wine: Wine, installer: Path) -> None:
        self.wine, self.installer = wine, installer
        self.folder = wine.home / "Mes programmes é" / "fdagui"
        self.python = self.folder / "python" / "python.exe"
        self.packages = self.folder / "python" / "Lib" / "site-packages"
        self.work = wine.home / "Documents" / "Données d'été"
        self.user_data = wine.home / "AppData" / "Local" / "fdagui"
        self.shortcut = (
            wine.home / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/fdagui.lnk"
        )
        self.work.mkdir(parents=True)
        shutil.copy(ROOT / "sample_data" / "tecator.csv", self.work / "viande hachée.csv")
        wine.run("reg", "add", r"HKCU\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d",
                 USERS_PATH, "/f")  # fmt: skip

    def fdagui(self, *arguments: str | Path, status: int = 0) -> str:
        command = self.folder / "bin" / "fdagui.exe"
        return self.wine.run(command, *arguments, folder=self.work, status=status)[1]

    def users_path(self) -> str:
        answer = self.wine.run("reg", "query", r"HKCU\Environment", "/v", "Path")[1]
        return answer.partition("REG_EXPAND_SZ")[2].strip()

    def registered(self) -> list[str]:
        query = self.wine.run
        return [
            name for name, key in KEYS.items() if not query("reg", "query", key, status=None)[0]
        ]

    def install(self) -> None:
        # NSIS wants the folder last and unquoted, so each of its words is an argument.
        self.wine.run(self.installer, "/S", *f"/D={self.wine.path(self.folder)}".split())
        size = sum(file.stat().st_size for file in self.folder.rglob("*") if file.is_file())
        say(f"Installed: {size / 1e6:.0f} MB")
        expect(size < MOST_BYTES, "the installed program is too large")
        expect(self.registered() == list(KEYS), "a registry entry is missing")
        expect(self.shortcut.exists(), "there is no Start menu entry")
        added = self.users_path().removeprefix(f"{USERS_PATH};")
        expect(re.fullmatch(r"[^;]*\\fdagui\\bin", added), f"PATH is wrong: {added}")
        shutil.copy(HERE / "under_wine" / "sitecustomize.py", self.packages)

    def import_everything(self) -> None:
        shared = (ROOT.parent / "shared" / name for name in ("instruments", "exports"))
        data = ROOT / "tests" / "files", *shared
        self.wine.run(self.python, "-I", HERE / "under_wine" / "whole.py", *data)

    def analyse(self) -> None:
        analysis = "--target", "fat", "--recipe", "savgol | pls", "--cv", "kfold:3"
        saving = "--save-model", "modèle.fdamodel", "--save-project", "étude.fdaproject"
        self.fdagui("run", "viande*.csv", *analysis, "--report", "résumé.pdf", *saving)
        expect((self.work / "résumé.pdf").read_bytes().startswith(b"%PDF"), "there is no PDF")
        for suffix in ("docx", "xlsx", "html"):
            self.fdagui("report", "étude.fdaproject", "--out", f"résumé.{suffix}")
        # With no console, and through code that numba compiles.
        svm = "--target", "class", "--recipe", "svm", "--cv", "kfold:2", "--report", "svm.html"
        quietly = self.python.with_name("pythonw.exe"), "-I", "-m", "fdagui.launcher"
        self.wine.run("start", "/wait", *quietly, "run", "viande hachée.csv", *svm,
                      folder=self.work)  # fmt: skip
        expect((self.work / "svm.html").exists(), "a command does not run without a console")

    def predict(self) -> None:
        output = self.fdagui("predict", "modèle.fdamodel", "viande hachée.csv", "--json")
        answer = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
        first = answer["predictions"][0]["prediction"]
        expect(len(answer["predictions"]) == 215 and abs(first - 22.5) < 6, f"it predicts {first}")

    def install_plugins(self) -> None:
        (self.work / "double.py").write_text(ONE_FILE_PLUGIN)
        self.fdagui("install-plugin", "double.py")
        shutil.copytree(ROOT / "plugins" / "example", self.work / "un exemple é")
        self.fdagui("install-plugin", "un exemple é")
        analysis = "--target", "fat", "--recipe", "double | pls", "--cv", "kfold:2"
        self.fdagui("run", "viande hachée.csv", *analysis, "--save-model", "double.fdamodel")
        self.fdagui("remove-plugin", "fdagui-double")
        message = self.fdagui("predict", "double.fdamodel", "viande hachée.csv", status=2)
        expect("fdagui-double 0" in message, f"the missing plugin is not named: {message}")

    def open_window(self) -> None:
        """By the project's file type, as a double-click does."""
        # Unlike Windows, Wine looks for file types only among the machine's.
        for key in (r"\Software\Classes\.fdaproject", r"\Software\Classes\fdagui.project"):
            self.wine.run("reg", "copy", f"HKCU{key}", f"HKLM{key}", "/s", "/f")
        picture = self.work / "window.png"
        self.wine.environment["WINDOW_PICTURE"] = self.wine.path(picture)
        self.wine.run("start", "/wait", self.work / "étude.fdaproject", seconds=400)
        del self.wine.environment["WINDOW_PICTURE"]
        expect(picture.exists(), "the window did not open the project")
        shutil.copy(picture, CACHE)
        fonts = self.user_data.parent / "Microsoft" / "Windows" / "Fonts"
        expect(not any(fonts.glob("*")), "fonts were installed for the user")
        log = (self.user_data / "fdagui.log").read_text(encoding="utf-8")
        expect(not log, f"the window logged faults:\n{log}")

    def install_again(self) -> None:
        settings = (self.user_data / "window.ini").read_bytes()
        self.install()
        expect((self.user_data / "window.ini").read_bytes() == settings, "settings were lost")
        self.fdagui("check-plugin", "fdagui-example")

    def run_tests(self, arguments: list[str]) -> int:
        """Against the installed program, with the tests' own packages added from outside it."""
        extras = CACHE / "test-packages"
        shutil.rmtree(extras, ignore_errors=True)
        install_packages(extras, sorted({*pinned_packages("test")} - {*pinned_packages()}))
        link = self.packages / "tests.pth"
        link.write_text(self.wine.path(extras))
        self.wine.environment["QT_QPA_FONTDIR"] = self.wine.path(
            self.packages / "matplotlib" / "mpl-data" / "fonts" / "ttf"
        )
        pytest = "-I", "-m", "pytest", "-p", "no:cacheprovider", *arguments
        status, _ = self.wine.run(
            self.python, *pytest, folder=ROOT, status=None, echo=True, seconds=None
        )
        link.unlink()
        return status

    def uninstall(self) -> None:
        (self.packages / "sitecustomize.py").unlink()
        own = self.packages / "fdagui" / "sample_data" / "my notes.txt"
        own.write_text("Saved in the program's folder.")
        uninstaller = self.folder / "uninstall.exe"
        # In place: otherwise it starts a copy of itself, and returns at once.
        self.wine.run(uninstaller, "/S", *f"_?={self.wine.path(self.folder)}".split())
        left = {file for file in self.folder.rglob("*") if file.is_file()}
        expect(left == {own, uninstaller}, f"wrongly left or removed: {left ^ {own, uninstaller}}")
        expect(not self.registered() and not self.shortcut.exists(), "an entry is left")
        expect(self.users_path() == USERS_PATH, "PATH is not as it was")
        expect((self.work / "étude.fdaproject").exists(), "the user's project is gone")
        expect(any((self.user_data / "plugins").iterdir()), "the user's plugins are gone")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="skip the slow compression")
    parser.add_argument("--installer", type=Path, help="try this one, and build none")
    parser.add_argument(
        "--tests", nargs=argparse.REMAINDER, help="run the tests too; the rest goes to pytest"
    )
    args = parser.parse_args()
    installer = args.installer.resolve() if args.installer else build_windows(args.quick)
    status = 0
    say("Starting Wine")
    with fresh_windows(CACHE / "wine") as wine:
        trial = Trial(wine, installer)
        for step in (
            trial.install,
            trial.import_everything,
            trial.analyse,
            trial.predict,
            trial.install_plugins,
            trial.open_window,
            trial.install_again,
        ):
            say(step.__name__.replace("_", " ").capitalize())
            step()
        if args.tests is not None:
            say("Run the tests")
            status = trial.run_tests(args.tests)
        say("Uninstall")
        trial.uninstall()
    say(f"It works under Wine{', but tests failed' * bool(status)}. See {CACHE / 'window.png'}.")
    return status


if __name__ == "__main__":
    sys.exit(main())

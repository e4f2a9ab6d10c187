# PyInstaller's recipe: two programs that share one folder of libraries.
import sys

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

# A plug-in may import any part of the standard library, so only those for other windows and for developers are left out.
LEFT_OUT = {"tkinter", "_tkinter", "turtle", "turtledemo", "idlelib", "test", "lib2to3", "ensurepip", "venv", "distutils"}
LEFT_OUT |= {"antigravity", "this", "pydoc_data", "curses", "setuptools", "pip", "pkg_resources", "sqlite3"}
LEFT_OUT |= {"syslog", "spwd", "nis", "ossaudiodev"}  # which Windows lacks
STANDARD = [name for name in sys.stdlib_module_names - LEFT_OUT if not name.startswith("_")]
PACKAGES = ["collections", "concurrent", "ctypes", "encodings", "html", "importlib", "json", "logging", "urllib", "xml"]

modules = [*STANDARD, "_gpudec_shaders"]
for package in ("gpudec", "glcontext", "isal", "lz4", "PIL", "slimgui", *PACKAGES):
    modules += collect_submodules(package, on_error="ignore")
data = collect_data_files("_gpudec_shaders") + collect_data_files("_gpudec_loops", includes=["windows-x86_64.dll"])
data += copy_metadata("gpudec", recursive=True)  # for `doctor --benchmark`

analysis = Analysis(
    ["console.py", "viewer.py"],
    binaries=collect_dynamic_libs("glfw"),
    datas=data,
    hiddenimports=[*modules, "_cffi_backend"],
    excludes=sorted(LEFT_OUT),
)
archive = PYZ(analysis.pure)


def program(name, other_script, **options):
    scripts = [script for script in analysis.scripts if script[0] != other_script]
    return EXE(archive, scripts, exclude_binaries=True, name=name, **options)


programs = program("gpudec", "viewer", console=True), program("gpudec-view", "console", console=False)
COLLECT(*programs, analysis.binaries, analysis.datas, name="gpudec")

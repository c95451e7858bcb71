"""What PyInstaller would collect and LoadLens never uses. The frozen self-test shows when a cut goes too deep."""

import re

UNUSED_MODULES = [
    *("PIL", "setuptools", "pkg_resources", "tkinter", "_tkinter", "pydoc_data"),
    *(f"PySide6.Qt{name}" for name in ("DBus", "Network", "Qml", "Quick", "Test", "UiTools")),
    *(f"pyarrow.{name}" for name in ("flight", "_flight", "substrait", "_substrait", "cuda", "tests")),
    *(f"pyarrow.{name}" for name in ("_s3fs", "_gcsfs", "_azurefs", "_hdfs", "_pyarrow_cpp_tests")),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "pyqtgraph.jupyter"),
]

_UNUSED_FILES = re.compile(
    r"""
      \.(a|c|cc|cpp|h|lib|pxd|pxi|pyi|pyx|tp)$ | /(include|tests)/ | meson\.build$ | ^pyarrow/src/
    | arrow_(python_)?flight | arrow_(s3|gcs|azure)\.
    | arrow_substrait\.dll  # on Linux, pyarrow cannot load without it
    | libarrow_python\w*\.so(\.\d+\.0\.0)?$  # copies of the one that is linked to
    | ^pyqtgraph/(colors/maps|icons/peegee)/
    | ^sklearn/datasets/(data|descr|images)/
    | ^PySide6/.*(opengl32sw|translations/|Qt6(Network|Pdf|Qml|Quick|VirtualKeyboard|Wayland|WlShell|Egl))
    | ^PySide6/.*plugins/(?!platforms/|styles/|iconengines/|imageformats/(lib)?q(svg|ico)|platforminputcontexts/)
    | ^PySide6/.*plugins/.*(direct2d|eglfs|linuxfb|minimal|vkkhr|vnc|wayland|virtualkeyboard)
    | ^(Qt6|libQt6)(Network|Pdf|Qml|Quick|VirtualKeyboard|Wayland|WlShell|Egl)
    | ^(api-ms-win-|ucrtbase|bcryptprimitives|icu(uc|dt)\d*\.dll)  # part of Windows 10
    """,
    re.VERBOSE,
)


def is_used(path_in_bundle: str) -> bool:
    return not _UNUSED_FILES.search(path_in_bundle.replace("\\", "/"))

"""The kernels are built where there is a compiler. Without them, their NumPy twins run."""

import sys

from setuptools import Extension, setup

# A fused multiply and add would round otherwise than NumPy does.
UNIX = {"extra_compile_args": ["-O3", "-ffp-contract=off"], "libraries": ["m"]}
kernels = Extension(
    "unseen._kernels",
    ["src/unseen/_kernels.c"],
    py_limited_api=True,
    optional=True,
    **({} if sys.platform == "win32" else UNIX),
)
setup(ext_modules=[kernels], options={"bdist_wheel": {"py_limited_api": "cp311"}})

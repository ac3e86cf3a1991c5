"""Other builds of the checkout, for the heavy tests. Each is made once, under the main one."""
from conftest import BUILD, ROOT, cache_lock


def build(installed, name, *options, targets=()):
    folder, cmake = BUILD / name, installed("cmake")
    with cache_lock(f"{name}-build"):
        cmake("-S", ROOT, "-B", folder, "-G", "Ninja", "-DHWLENS_WERROR=ON", *options)
        built = cmake("--build", folder, *(["--target", *targets] if targets else []), status=None,
                      timeout=1500)
        assert built.returncode == 0, built.stdout
    return folder


def release(installed):
    return build(installed, "release", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_INSTALL_PREFIX=/usr")


def cross(installed, processor, compiler):
    """The libraries that need only libc."""
    installed(compiler)
    return build(installed, processor, "-DCMAKE_SYSTEM_NAME=Linux",
                 f"-DCMAKE_SYSTEM_PROCESSOR={processor}", f"-DCMAKE_C_COMPILER={compiler}",
                 "-DCMAKE_BUILD_TYPE=MinSizeRel", "-DHWLENS_CORE_ONLY=ON",
                 f"-DHWLENS_COMPILE_DATA={BUILD / 'compile-data'}")

"""Each way to install pipelint, proved from outside the checkout. `make test-install` runs these."""

import os
import sys

import pytest
import yaml
from harness import DEMO, PROJECT, ROOT, Repository, broken_model
from releases import Release

LONG = 3600


@pytest.fixture
def outside(tmp_path):
    return Repository(tmp_path / "outside")


@pytest.fixture
def clone(outside):
    outside.git("clone", "--quiet", ROOT, "pipelint")
    return outside.path / "pipelint"


@pytest.fixture
def cached_build(tmp_path):
    """An environment in which a build anywhere reuses the objects that `make test` compiled."""
    launcher = tmp_path / "launcher"
    launcher.write_text('#!/bin/sh\nCCACHE_NOHASHDIR=1 CCACHE_BASEDIR=$(dirname "$PWD") exec ccache "$@"\n')
    launcher.chmod(0o755)
    return {
        "CC": os.environ.get("CC", "cc"),
        "CXX": os.environ.get("CXX", "c++"),
        "CMAKE_C_COMPILER_LAUNCHER": str(launcher),
        "CMAKE_CXX_COMPILER_LAUNCHER": str(launcher),
        "SKBUILD_BUILD_DIR": "build-wheel",
        "SKBUILD_CMAKE_DEFINE": f"PIPELINT_WERROR={os.environ.get('WERROR', 'OFF')}",
    }


def succeed(folder, *command, **options):
    done = folder.run(*command, timeout=LONG, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip_install(outside, *arguments, **options):
    succeed(outside, sys.executable, "-m", "venv", "environment")
    succeed(outside, "environment/bin/pip", "install", *arguments, **options)
    return outside.path / "environment/bin/pipelint"


def assert_works(outside, program):
    succeed(outside, "cp", "-R", DEMO, "demo")
    done = outside.run(program, "check", cwd="demo")
    assert done.returncode == 1, done.stderr
    assert "airflow/mapped-trigger-rule" in done.stdout
    assert "dbt/missing-not-null" in done.stdout


def test_the_wheel_carries_its_libraries_and_passes_the_hook_tests(outside):
    [wheel] = (ROOT / "dist").glob("pipelint-*-py3-none-manylinux*.whl")
    program = pip_install(outside, "--no-index", wheel)
    assert_works(outside, program)
    [binary] = (outside.path / "environment").glob("lib/*/site-packages/pipelint.scripts/pipelint")
    libraries = [
        line
        for line in succeed(outside, "ldd", binary).splitlines()
        if any(name in line for name in ("re2", "yaml", "fmt"))
    ]
    assert libraries and all("pipelint.libs" in line for line in libraries)
    succeed(
        outside,
        sys.executable,
        "-m",
        "pytest",
        "-q",
        ROOT / "tests/e2e/test_pre_commit.py",
        env={"PIPELINT": str(program)},
    )


@pytest.mark.parametrize("prefix", ["", "git+file://"])
def test_pip_builds_from_a_path_or_a_git_url(outside, clone, cached_build, prefix):
    assert_works(outside, pip_install(outside, "--no-cache-dir", f"{prefix}{clone}", env=cached_build))


def test_cmake_installs(outside):
    succeed(outside, "cmake", "--install", ROOT / "build", "--prefix", "prefix")
    assert_works(outside, outside.path / "prefix/bin/pipelint")


def test_a_build_names_the_packages_that_it_lacks(outside, clone):
    hidden = {"SKBUILD_CMAKE_DEFINE": "CMAKE_DISABLE_FIND_PACKAGE_fmt=ON", "PKG_CONFIG_LIBDIR": "/nonexistent"}
    done = outside.run(sys.executable, "-m", "pip", "wheel", "--no-deps", clone, env=hidden)
    assert done.returncode != 0
    assert "apt-get install --no-install-recommends libfmt-dev libre2-dev libyaml-cpp-dev" in done.stdout + done.stderr


def test_pre_commit_builds_the_hooks_itself(outside, clone, cached_build, tmp_path):
    revision = succeed(outside, "git", "-C", clone, "rev-parse", "HEAD").strip()
    config = {
        "repos": [{"repo": str(clone), "rev": revision, "hooks": [{"id": "pipelint"}, {"id": "pipelint-changes"}]}]
    }
    project = Repository(tmp_path / "project")
    project.git("init")
    project.commit(PROJECT | {".pre-commit-config.yaml": yaml.dump(config)})
    project.write({"models/bad.sql": broken_model()}).git("add", ".")
    env = cached_build | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PATH": os.environ["PATH"]}
    done = project.run(sys.executable, "-m", "pre_commit", "run", env=env, timeout=LONG)
    assert (done.returncode, done.stdout.count("error[dbt/unknown-ref]")) == (1, 2), done.stdout


def test_pre_commit_installs_a_release_without_a_compiler(tmp_path):
    release = Release(tmp_path / "release")
    config = {"repos": [{"repo": str(release.source.path), "rev": release.tag, "hooks": [{"id": "pipelint-changes"}]}]}
    project = Repository(tmp_path / "project")
    project.git("init")
    project.commit(PROJECT | {".pre-commit-config.yaml": yaml.dump(config)})
    env = release.variables | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PATH": os.environ["PATH"], "CXX": "false"}
    succeed(project, sys.executable, "-m", "pre_commit", "install", env=env)
    project.write({"models/bad.sql": broken_model()}).git("add", ".")
    done = project.run("git", "commit", "--message", "bad", env=env, timeout=LONG)
    assert (done.returncode, done.stderr.count("error[dbt/unknown-ref]")) == (1, 1), done.stderr

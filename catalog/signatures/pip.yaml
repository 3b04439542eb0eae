version: 1
title: pip and builds
causes:
  - id: pip-index-gone
    explains: [network-unreachable, wheel-platform-mismatch, pip-no-jetson-build]
    advice:
      - when: [wheel-moved]
        summary: No wheel is at this address. NVIDIA has folders for only some JetPacks, and the Jetson AI Lab replaces its files.
        jsetup: "`pytorch: kineto` picks the wheel for this board."
        by_hand: >-
          open the folder in a browser and copy a file's exact address; JetPack 5.1.3 and later use v512, and 6.2 uses v61. For
          PyTorch, install {{ torch }}.
      - when: [outage]
        summary: The Jetson package index does not answer or lacks this package, and PyPI is not used in its place.
        by_hand: >-
          Add PyPI with `--extra-index-url https://pypi.org/simple`; for uv, set `UV_EXTRA_INDEX_URL=https://pypi.org/simple`
          and `UV_INDEX_STRATEGY=unsafe-best-match`. If the index is down, use PyPI as `--index-url` or try later. For GPU
          wheels, end the index's address in `/+simple/`.
      - summary: >-
          The Jetson package index that pip is set to use is down or lacks the package. Older images name one that has since
          been retired.
        jsetup: "`jsetup doctor` shows which file or variable names it."
        by_hand: >-
          set `PIP_INDEX_URL=https://pypi.jetson-ai-lab.io/jp6/cu126` (with your own JetPack's path) for GPU wheels, or
          `https://pypi.org/simple` for the rest. Take pypi.ngc.nvidia.com out of PIP_EXTRA_INDEX_URL and of the files that
          `pip3 config debug` lists.
    signatures:
      - when: [retired-index]
        cleared_by: [pip-installed]
        phrases: |
          <no distribution>
          {after connection broken by|Could not fetch URL|Failed to fetch|Max retries exceeded|HTTP error 404|HTTP error 502}
          {Could not resolve host|unable to resolve host address|Failed to connect to}
        source: https://github.com/dusty-nv/jetson-containers/issues/1202
        confidence: reported
        example: |
          Looking in indexes: https://pypi.jetson-ai-lab.dev/jp6/cu126
          ERROR: No matching distribution found for flask
      - strength: warning
        when: [retired-extra-index]
        phrases: "{Name or service not known|No address associated with hostname}"
        source: https://github.com/pypa/pip/issues/14250
        confidence: reported
        example: |
          Looking in indexes: https://pypi.org/simple, https://pypi.ngc.nvidia.com
          WARNING: Retrying: [Errno -2] Name or service not known: /flask/
          Successfully installed flask-3.0.3
      - when: [retired-extra-index]
        cleared_by: [pip-installed]
        phrases: |
          {host='|Failed to resolve '|Failed to fetch: https://}<retired extra index>
          Looking in indexes: **<retired extra index>**{Name or service not known|No address associated with hostname}
        source: https://github.com/pypa/pip/issues/14250
        confidence: reported
        example: "error: Failed to fetch: `https://pypi.ngc.nvidia.com/flask/`"
      - name: outage
        strength: guess
        cleared_by: [pip-installed]
        phrases: |
          {502 Bad Gateway|504 Gateway Time-out|HTTP error 502|HTTP error 404|Failed to fetch}*pypi.jetson-ai-lab.io
          pypi.jetson-ai-lab.io**{too many 502|502 Bad Gateway|504 Gateway|was not found in the package registry}
          Looking in indexes: https://pypi.jetson-ai-lab.io**(from versions: none)
        source: https://github.com/dusty-nv/jetson-containers/issues/1596
        confidence: reported
        example: "HTTP status server error (502 Bad Gateway) for url (https://pypi.jetson-ai-lab.io/jp6/cu126/six/)"
      - name: wheel-moved
        strength: guess
        phrases: |
          HTTP error 404 while getting*{compute/redist/jp|nvidia.box.com|jetson-ai-lab}
        source: recalled wording
        confidence: unconfirmed
        example: "ERROR: HTTP error 404 while getting https://wheels.lab/compute/redist/jp/v62/pytorch/torch-2.5.0-cp310-cp310-linux_aarch64.whl"
      - name: outage
        strength: symptom
        when: [jetson]
        cleared_by: [pip-installed]
        phrases: |
          was not found in the package registry
          A compatible version may be available on a subsequent index
        source: https://github.com/dusty-nv/jetson-containers/issues/1711
        confidence: reported
        example: |
          $ jetson-containers build flask
          Because flask was not found in the package registry

  - id: pip-no-jetson-build
    advice:
      - when: [realsense]
        summary: PyPI has no pyrealsense2 for this board's Python.
        by_hand: >-
          Build librealsense with `-DBUILD_PYTHON_BINDINGS=ON -DPYTHON_EXECUTABLE=$(which python3) -DFORCE_RSUSB_BACKEND=ON`,
          install it, and add the folder of its pyrealsense2*.so to PYTHONPATH.
      - when: [ctranslate2]
        summary: PyPI's CTranslate2 for aarch64 runs on the CPU alone.
        by_hand: >-
          Build CTranslate2 with `-DWITH_CUDA=ON -DWITH_CUDNN=ON -DWITH_MKL=OFF -DOPENMP_RUNTIME=COMP` and install its `python`
          folder, or use the faster-whisper image of jetson-containers.
      - when: [cupy]
        summary: PyPI has no such CuPy wheel for this board; the wheel's name must match the JetPack's CUDA.
        by_hand: >-
          Upgrade pip, uninstall any other CuPy, and install `cupy-cuda11x` (JetPack 5), `cupy-cuda12x` (6) or `cupy-cuda13x`
          (7). On JetPack 4, build it with `pip3 install cupy` and /usr/local/cuda/bin on PATH;
          `CUPY_NVCC_GENERATE_CODE=arch=compute_53,code=sm_53` (for a Nano) shortens that.
      - when: [onnxruntime-gpu|cpu-provider]
        summary: PyPI has no onnxruntime-gpu for a Jetson, and its plain onnxruntime runs on the CPU alone.
        jsetup: "Add the step `pip: [onnxruntime-gpu]` to the recipe, which takes the build for this JetPack."
        by_hand: >-
          Run `pip3 uninstall onnxruntime onnxruntime-gpu`, then install {{ onnxruntime }}. These need NumPy 1, and installing
          plain onnxruntime afterwards overwrites them.
      - when: [torch-wheel]
        summary: This index has no such PyTorch for a Jetson; the `+cu` builds that desktops use do not exist for it.
        jsetup: "Put `pytorch: kineto` in the recipe and run `jsetup apply`."
        by_hand: >-
          install {{ torch }}, with the JetPack's own Python. Then take torch and torchvision out of the requirements, or install
          the package that wants them with `--no-deps`.
      - when: [tensorflow]
        summary: PyPI has no TensorFlow for a Jetson's GPU, and NVIDIA's index has only some versions for each JetPack.
        by_hand: >-
          Upgrade pip, and install NVIDIA's wheel for your JetPack and its own Python from
          developer.download.nvidia.com/compute/redist/jp/vNN/tensorflow (v461, v512, v61). Give the file's address, or the
          exact version with its `+nv` suffix.
      - summary: PyPI has no build of this package for a Jetson, or only one without GPU support.
        by_hand: >-
          Take it from {{ gpu_wheels }}, or from an image of github.com/dusty-nv/jetson-containers, or build it from source on
          the board. If the program can do without it, take it out of the requirements.
    signatures:
      - name: onnxruntime-gpu
        strength: guess
        phrases: "<no distribution> onnxruntime"
        source: https://github.com/microsoft/onnxruntime/issues/25288
        confidence: reported
        example: "ERROR: No matching distribution found for onnxruntime-gpu==1.18.0"
      - name: onnxruntime-gpu
        phrases: |
          Specified provider '{CUDA|Tensorrt}ExecutionProvider' is unavailable
          onnxruntime-gpu*{doesn't have a source distribution or wheel|has no wheels with a matching}
        source: https://github.com/microsoft/onnxruntime/issues/7484
        confidence: reported
        example: "ValueError: Specified provider 'TensorrtExecutionProvider' is unavailable."
      - name: cpu-provider
        strength: warning
        phrases: |
          Specified provider '{CUDA|Tensorrt}ExecutionProvider' is not in available provider names
          ^['AzureExecutionProvider', 'CPUExecutionProvider']$
          {providers|providers()} ['AzureExecutionProvider', 'CPUExecutionProvider']
          {Failed to start ONNX Runtime with CUDA|CUDAExecutionProvider not available}
        source: https://github.com/microsoft/onnxruntime/pull/26994
        confidence: reported
        example: "UserWarning: Specified provider 'CUDAExecutionProvider' is not in available provider names."
      - name: torch-wheel
        strength: guess
        phrases: "<no distribution> {torch|torchvision|torchaudio}~"
        except: "<no distribution> torch-{tensorrt|scatter|sparse|geometric|cluster}"
        source: recalled wording of pip
        confidence: unconfirmed
        example: "ERROR: No matching distribution found for torch==2.1.0+cu118"
      - name: tensorflow
        strength: guess
        phrases: "<no distribution> tensorflow"
        source: recalled wording of pip
        confidence: unconfirmed
        example: "ERROR: No matching distribution found for tensorflow-gpu"
      - strength: guess
        phrases: |
          <no distribution> {nvidia-|triton|bitsandbytes|xformers|flash-attn|paddlepaddle-gpu|faiss-gpu|spconv|cumm-cu}
          <no distribution> {mediapipe|open3d|decord|torchcodec|torch-tensorrt|pytorch3d|vllm|pyds|jaxlib}
        except: "<no distribution> nvidia-tensorrt"
        source: recalled wording of pip and CTranslate2
        confidence: unconfirmed
        example: "ERROR: No matching distribution found for decord"
      - strength: warning
        phrases: bitsandbytes was compiled without GPU support
        source: recalled wording of bitsandbytes
        confidence: unconfirmed
        example: "UserWarning: The installed version of bitsandbytes was compiled without GPU support."
      - name: tensorflow
        strength: warning
        phrases: |
          Num GPUs Available: 0$
          tf.test.is_built_with_cuda() False
        source: https://github.com/tensorflow/tensorflow/issues/62711
        confidence: reported
        example: "Num GPUs Available:  0"
      - strength: guess
        phrases: |
          CUDA Setup failed despite {GPU|CUDA} being available
          Error named symbol not found at line*csrc/ops.cu
        source: recalled wording
        confidence: unconfirmed
        example: "RuntimeError: CUDA Setup failed despite GPU being available."
      - name: onnxruntime-gpu
        strength: guess
        when: [jetson]
        phrases: |
          Error: No module named 'onnxruntime'$
          module 'onnxruntime' has no attribute '{get_device|InferenceSession|get_available_providers|SessionOptions}
        source: https://github.com/microsoft/onnxruntime/issues/9378
        confidence: reported
        example: |
          Jetson Orin Nano
          AttributeError: module 'onnxruntime' has no attribute 'InferenceSession'
      - name: cupy
        strength: guess
        phrases: |
          <no distribution> cupy
          Error: No module named 'cupy'$
        source: https://github.com/cupy/cupy/issues/4663
        confidence: reported
        example: "ERROR: No matching distribution found for cupy-cuda110"
      - name: ctranslate2
        strength: guess
        phrases: |
          This CTranslate2 package was not compiled with CUDA support
        source: recalled wording
        confidence: unconfirmed
        example: "ValueError: This CTranslate2 package was not compiled with CUDA support"
      - strength: guess
        phrases: |
          CUDA binary not found at*bitsandbytes
        source: recalled wording
        confidence: unconfirmed
        example: "Configured CUDA binary not found at /opt/venv/bitsandbytes/libbitsandbytes_cuda126.so"
      - strength: warning
        when: [jetson]
        phrases: |
          a CUDA-enabled jaxlib is not installed
          No GPU/TPU found, falling back to CPU
          not compiled with GPU offload support
        source: recalled wording
        confidence: unconfirmed
        example: |
          Jetson Orin
          No GPU/TPU found, falling back to CPU.
      - name: torch-wheel
        strength: guess
        phrases: |
          PyTorch does not currently provide packages for PyPI
          No module named 'tools.nnwrap
          ~torch-0.1.2{|.post1|.post2}.tar.gz
        source: https://github.com/andrewadare/jetson-tx2-pytorch/pull/3
        confidence: reported
        example: "RuntimeError: PyTorch does not currently provide packages for PyPI"
      - name: tensorflow
        strength: guess
        when: [jetson]
        phrases: |
          Error: No module named 'tensorflow'$
        source: recalled wording
        confidence: unconfirmed
        example: |
          Jetson Nano
          ModuleNotFoundError: No module named 'tensorflow'
      - name: realsense
        strength: guess
        phrases: |
          <no distribution> pyrealsense2
          Error: No module named 'pyrealsense2'$
          module 'pyrealsense2' has no attribute 'pipeline
        source: recalled wording
        confidence: unconfirmed
        example: "ERROR: No matching distribution found for pyrealsense2"

  - id: python-externally-managed
    advice:
      - when: [jetson-stats]
        summary: This system's Python takes packages from apt only, and jtop's service needs an installation by root.
        by_hand: >-
          Run `sudo pip3 install --break-system-packages -U jetson-stats`, and reboot.
      - summary: This system's Python takes packages from apt only.
        jsetup: "Give the recipe a virtual environment: `pytorch: {venv: PATH}`, or `pip: {packages: [...], venv: PATH}`."
        by_hand: run `python3 -m venv --system-site-packages PATH`, then use PATH/bin/pip.
    signatures:
      - phrases: "error: externally-managed-environment"
        cleared_by: [pip-installed]
        source: a run of pip on Debian
        confidence: confirmed
        example: "error: externally-managed-environment"

  - id: pip-missing
    advice:
      - summary: This Python has no pip, or cannot make a venv; JetPack installs neither.
        jsetup: "Add the step `apt: [python3-pip, python3-venv]` to the recipe."
        by_hand: run `sudo apt update` and `sudo apt install python3-pip python3-venv`, then call it as `python3 -m pip`.
    signatures:
      - phrases: |
          ~{pip|pip3}: {command not found|未找到命令|找不到命令}
          Command '{pip|pip3}' not found
          No module named {pip|ensurepip}$
          because ensurepip is not available
        source: https://github.com/jkjung-avt/jetson_nano/issues/4
        confidence: reported
        example: "sudo: pip3: command not found"

  - id: pip-tools-outdated
    advice:
      - when: [old-meson]
        summary: This source build needs a newer Meson or Ninja than Ubuntu's.
        by_hand: >-
          Run `python3 -m pip install --upgrade meson ninja`, put ~/.local/bin first on PATH, and build again in a clean folder.
      - when: [old-cython]
        summary: This source build needs a newer Cython than the one installed.
        by_hand: >-
          Run `python3 -m pip install --upgrade pip`, which may find a ready wheel, and `python3 -m pip install --upgrade
          cython` (`'cython<3'` if the message asks for 0.29). Then try again.
      - when: [too-deep]
        summary: pip gives up on finding versions that fit together.
        by_hand: >-
          Install the package without its extras (such as `ultralytics` in place of `ultralytics[export]`), then add only what
          you need, with pinned versions. Or use `uv pip install`.
      - when: [cython-3]
        summary: This version of the package does not build with Cython 3.
        by_hand: >-
          Run `pip3 install 'cython<3' wheel`, and install it with `--no-build-isolation`; or take a newer version that has a
          wheel.
      - when: [pkg-resources]
        summary: This build needs a part of setuptools that this Python lacks, or that new versions dropped.
        by_hand: >-
          Run `pip3 install 'setuptools<80' wheel`, and install the package with `--no-build-isolation`. Before Python 3.12,
          distutils comes from apt (`python3-distutils`, or `python3.8-distutils` for an added Python).
      - when: [locale]
        summary: Python 3.6 reads files as ASCII when no locale is set, as in a container.
        by_hand: >-
          Run `export LC_ALL=C.UTF-8` and `python3 -m pip install --upgrade pip`, and try again.
      - when: [source-build]
        summary: pip tried to compile a large package, since it is too old to see the ready wheel or none exists for this Python.
        by_hand: >-
          Run `python3 -m pip install --upgrade pip setuptools wheel`, and install with `--prefer-binary`, which takes the
          newest version that has a wheel. JetPack already has OpenCV for the system's Python.
      - when: [setuptools]
        summary: This setuptools is too new for the packages that Ubuntu or PyTorch brought.
        by_hand: Run `pip3 install 'setuptools<66' --upgrade importlib_metadata`, and try again.
      - when: [packaging]
        summary: This setuptools is too new for the `packaging` module that Ubuntu installed.
        by_hand: Run `pip3 install --upgrade packaging`, or `pip3 install 'setuptools<71'`, and try again.
      - when: [distutils]
        summary: pip cannot replace a package that apt installed.
        by_hand: Add `--ignore-installed` for that package, or work in a venv made with `--system-site-packages`.
      - when: [wrapper]
        summary: Ubuntu's `pip3` command does not fit the newer pip that was installed beside it.
        by_hand: Call it as `python3 -m pip`, or run `hash -r` so that the shell finds the new command.
      - when: [xlocale]
        summary: pip is compiling an old NumPy, which fails on this glibc; an old pip does not see the ready aarch64 wheels.
        by_hand: >-
          Run `python3 -m pip install --upgrade pip` and install {{ numpy }} first, then the package with
          `--no-build-isolation`. Or run `sudo ln -s /usr/include/locale.h /usr/include/xlocale.h`.
      - summary: pip is building from source without the build's own requirements, as JetPack 4's pip 9 does.
        jsetup: "The step `pip: [PACKAGE]` installs ready wheels where they exist."
        by_hand: >-
          run `python3 -m pip install --upgrade pip setuptools wheel`, which also finds ready aarch64 wheels, and try again. If it
          still builds, first install the module that the message names (`cython`, `scikit-build`, `setuptools-rust`).
    signatures:
      - cleared_by: [pip-installed]
        phrases: |
          No module named '{skbuild|setuptools_rust|Cython|setuptools|pybind11|mesonpy}'$
          {Cython needs to be installed|Running cythonize failed|invalid command 'bdist_wheel'}
        source: https://github.com/rnanosaur/nanosaur/issues/6
        confidence: reported
        example: "ModuleNotFoundError: No module named 'skbuild'"
      - name: xlocale
        cleared_by: [pip-installed]
        phrases: "xlocale.h: No such file"
        source: recalled wording of gcc
        confidence: unconfirmed
        example: "numpyos.c:18:10: fatal error: xlocale.h: No such file or directory"
      - name: packaging
        phrases: |
          unexpected keyword argument 'strip_trailing_zero
          Cannot import `packaging.licenses
        source: recalled wording of setuptools 71 and later
        confidence: unconfirmed
        example: "TypeError: canonicalize_version() got an unexpected keyword argument 'strip_trailing_zero'"
      - name: distutils
        phrases: |
          {It is a distutils installed project|uninstall-distutils-installed-package}
          Cannot uninstall*RECORD file not found
          no RECORD file was found for
        source: runs of pip 20 to 26
        confidence: confirmed
        example: "ERROR: Cannot uninstall 'PyYAML'. It is a distutils installed project"
      - name: wrapper
        phrases: "from pip import main*cannot import name 'main"
        source: recalled wording of Ubuntu 18.04's pip3
        confidence: unconfirmed
        example: |
          from pip import main
          ImportError: cannot import name 'main'
      - name: setuptools
        phrases: |
          InvalidVersion: Invalid version: '#{ubuntu|build}
          module 'importlib_metadata' has no attribute 'EntryPoints
          cannot import name 'packaging' from 'pkg_resources
        source: recalled wording of setuptools 66 and later
        confidence: unconfirmed
        example: "packaging.version.InvalidVersion: Invalid version: '0.23ubuntu1'"
      - name: wrapper
        phrases: |
          cannot import name 'main' from 'pip'
        source: recalled wording
        confidence: unconfirmed
        example: "ImportError: cannot import name 'main' from 'pip'"
      - name: source-build
        strength: symptom
        cleared_by: [pip-installed]
        phrases: |
          {Failed building wheel for|Could not build wheels for} {opencv-python|opencv-contrib-python|grpcio|numpy|scipy|pandas|matplotlib}
        source: recalled wording
        confidence: unconfirmed
        example: "ERROR: Failed building wheel for opencv-python"
      - name: locale
        strength: guess
        phrases: |
          'ascii' codec can't decode**setup.py egg_info
        source: recalled wording
        confidence: unconfirmed
        example: |
          UnicodeDecodeError: 'ascii' codec can't decode byte 0xe2
          Command "python setup.py egg_info" failed with error code 1
      - name: pkg-resources
        strength: guess
        cleared_by: [pip-installed]
        phrases: |
          Error: No module named '{pkg_resources|distutils|distutils.util|distutils.cmd}'$
        source: recalled wording
        confidence: unconfirmed
        example: "ModuleNotFoundError: No module named 'pkg_resources'"
      - name: cython-3
        strength: guess
        cleared_by: [pip-installed]
        phrases: |
          AttributeError: {cython_sources|'build_ext' object has no attribute 'cython_sources'}
          Cython.Compiler.Errors.CompileError
        source: recalled wording
        confidence: unconfirmed
        example: "AttributeError: cython_sources"
      - strength: symptom
        cleared_by: [pip-installed]
        phrases: |
          Command "python setup.py egg_info" failed with error code 1 in /tmp/pip-build
        except: "/tmp/pip-build*/torch/"
        source: recalled wording
        confidence: unconfirmed
        example: "Command \"python setup.py egg_info\" failed with error code 1 in /tmp/pip-build-a1/grpcio/"
      - name: too-deep
        cleared_by: [pip-installed]
        phrases: |
          error: resolution-too-deep
          ResolutionTooDeep: #
        source: https://github.com/ultralytics/ultralytics/issues/22758
        confidence: reported
        example: "error: resolution-too-deep"
      - name: old-cython
        strength: guess
        cleared_by: [pip-installed]
        phrases: |
          {requires|needs} Cython >=
          Cython*{or newer|or later|or higher} is required
        source: https://github.com/dusty-nv/jetson-inference/issues/698
        confidence: reported
        example: |
          RuntimeError: Building SciPy requires Cython >= 0.29.18
      - name: old-meson
        cleared_by: [pip-installed]
        phrases: |
          Meson version is #but project requires
          ninja version (#) incompatible with build file
        source: recalled wording of Meson and Ninja
        confidence: unconfirmed
        example: |
          ERROR: Meson version is 0.53.2 but project requires >= 1.1

  - id: build-dependency-missing
    advice:
      - when: [submodule]
        summary: The source is incomplete, because its git submodules were not cloned.
        by_hand: >-
          Run `git submodule update --init --recursive` in the project, or clone it again with `--recursive` (a ZIP download
          lacks them). Then build in a clean folder.
      - when: [cmake-4]
        summary: CMake 4 refuses projects that ask for a version before 3.5.
        by_hand: >-
          Run `export CMAKE_POLICY_VERSION_MINIMUM=3.5`, or `pip3 install 'cmake<4'`, and build again.
      - when: [llvm]
        summary: Numba or llvmlite is being built from source, and needs a matching LLVM and a newer TBB than Ubuntu's.
        by_hand: >-
          Upgrade pip, which finds ready aarch64 wheels. To build, install the LLVM that the message asks for (`llvm-10-dev` for
          llvmlite 0.34 to 0.36) and set `LLVM_CONFIG=/usr/bin/llvm-config-10`. For the TBB error, move /usr/include/tbb/tbb.h
          away during the build.
      - when: [samples]
        summary: CUDA's samples and their helper headers are not there; CUDA 12 no longer includes them.
        by_hand: >-
          Clone github.com/NVIDIA/cuda-samples at the tag nearest below your CUDA's version, and build there. The headers are in
          its Common folder.
      - when: [old-findcuda]
        summary: CMake or the project looks for a library that CUDA has dropped.
        by_hand: >-
          For cublas_device, install CMake 3.13 or later (`pip3 install 'cmake<4'`). For nppi or nppicom, build a newer version
          of the project, such as OpenCV 4.5 or later. Remove the build folder first.
      - when: [npymath]
        summary: The linker cannot find NumPy's libnpymath.a, which jetson-inference's Python bindings need.
        by_hand: >-
          Install `python3-numpy` and `libpython3-dev`, link the file into /usr/local/lib (`find / -name libnpymath.a` shows it), and
          run `cmake ..` and `make` again. Or take `npymath` out of the two python/bindings/CMakeLists.txt.
      - when: [python-headers]
        summary: The build needs Python's headers.
        jsetup: "Add the step `apt: [python3-dev]` to the recipe."
        by_hand: run `sudo apt install python3-dev`; for another Python, its own package, such as `python3.8-dev`.
      - when: [protobuf]
        summary: The build, usually of onnx, needs the protobuf compiler.
        jsetup: "Add the step `apt: [protobuf-compiler, libprotoc-dev, cmake]` to the recipe."
        by_hand: >-
          run `sudo apt install protobuf-compiler libprotoc-dev cmake` and upgrade pip. On JetPack 4, ask for `onnx==1.11.0` or
          older, since later ones need a newer protobuf.
      - when: [hdf5]
        summary: h5py is being built from source, and needs HDF5.
        jsetup: "Add the step `apt: [libhdf5-dev, pkg-config]` to the recipe."
        by_hand: >-
          run `sudo apt install libhdf5-dev pkg-config`. On JetPack 4, install `'cython<3' pkgconfig numpy==1.19.4` and then run
          `H5PY_SETUP_REQUIRES=0 pip3 install --no-build-isolation h5py==3.1.0`; or take apt's `python3-h5py`.
      - when: [images]
        summary: The build, usually of Pillow or torchvision, needs the headers of image and video libraries.
        by_hand: >-
          Run `sudo apt install libjpeg-dev zlib1g-dev libpng-dev libfreetype6-dev libavcodec-dev libavformat-dev libswscale-dev`,
          and try again.
      - when: [blas]
        summary: SciPy or NumPy is being built from source, and needs BLAS, LAPACK and a Fortran compiler.
        by_hand: >-
          Upgrade pip, which may find a ready wheel; otherwise run `sudo apt install gfortran libopenblas-dev liblapack-dev`.
      - when: [cmake]
        summary: The build needs a newer CMake than Ubuntu's.
        by_hand: Run `python3 -m pip install --upgrade pip` and `pip3 install 'cmake<4'`, and put ~/.local/bin first on PATH.
      - when: [cudnn-headers]
        summary: The build cannot find cuDNN's headers.
        by_hand: >-
          Run `sudo apt install nvidia-cudnn8-dev` (`nvidia-cudnn-dev` on JetPack 6.1 and later), or install `nvidia-jetpack`. They
          go to /usr/include and /usr/lib/aarch64-linux-gnu. From cuDNN 8 on the version is in cudnn_version.h, which old
          build scripts do not read.
      - when: [header]
        summary: The build needs a header or library that is not installed, or not on its search path.
        by_hand: >-
          Install its `-dev` package, which `apt-file search NAME` finds (GStreamer's are `libgstreamer1.0-dev` and
          `libgstreamer-plugins-base1.0-dev`, OpenGL's `libglew-dev` and `freeglut3-dev`, and NVIDIA's are in `nvidia-jetpack`).
          If `find /usr -name NAME` finds it, give its folder with `-I` or `-L`. If it is the project's own, run `git submodule
          update --init --recursive`.
      - summary: The build needs a compiler or headers that are not installed.
        by_hand: >-
          Run `sudo apt install build-essential cmake pkg-config libffi-dev libssl-dev`, and upgrade pip, which may find a ready
          wheel. A Rust compiler comes from rustup.rs.
    signatures:
      - name: python-headers
        phrases: "<no header> Python.h~"
        source: gcc's own wording
        confidence: confirmed
        example: "psutil/_psutil_common.c:9:10: fatal error: Python.h: No such file or directory"
      - name: protobuf
        phrases: |
          {Protobuf compiler not found|Could NOT find Protobuf}
          <no header> google/protobuf/
        source: https://github.com/onnx/tensorflow-onnx/issues/979
        confidence: reported
        example: "CMake Error at CMakeLists.txt:292 (message): Protobuf compiler not found"
      - name: hdf5
        cleared_by: [pip-installed]
        phrases: |
          <no header> hdf5.h
          {libhdf5.so: cannot open shared object|Unable to load dependency HDF5}
        source: recalled wording of h5py
        confidence: unconfirmed
        example: "error: Unable to load dependency HDF5, make sure HDF5 is installed properly"
      - name: hdf5
        strength: symptom
        cleared_by: [pip-installed]
        phrases: "{Failed building wheel for|Could not build wheels for|Failed to build} h5py"
        source: https://github.com/SteveMacenski/jetson_nano_detection_and_tracking/issues/20
        confidence: reported
        example: "ERROR: Failed building wheel for h5py"
      - name: protobuf
        strength: symptom
        cleared_by: [pip-installed]
        phrases: |
          Failed building wheel for onnx$
          Could not build wheels for onnx, which
        source: https://github.com/onnx/onnx/issues/4519
        confidence: reported
        example: "Failed building wheel for onnx"
      - name: images
        phrases: |
          headers or library files could not be found for {jpeg|zlib}
          <no header> {jpeglib.h|png.h|zlib.h|ft2build.h|libavcodec/|libavformat/|libswscale/}
        source: recalled wording of Pillow and gcc
        confidence: unconfirmed
        example: "The headers or library files could not be found for jpeg,"
      - name: blas
        phrases: |
          {no lapack/blas resources found|No BLAS/LAPACK libraries found|Fortran sources but no Fortran compiler found}
        source: recalled wording of SciPy
        confidence: unconfirmed
        example: "numpy.distutils.system_info.NotFoundError: No lapack/blas resources found."
      - name: cmake
        phrases: or higher is required. You are running version
        source: recalled wording of CMake
        confidence: unconfirmed
        example: "CMake 3.18 or higher is required.  You are running version 3.10.2"
      - name: cudnn-headers
        phrases: "<no header> {cudnn.h|cudnn_version.h}"
        source: gcc's own wording
        confidence: confirmed
        example: "dark_cuda.h:30:10: fatal error: cudnn.h: No such file or directory"
      - phrases: |
          <no header> {ffi.h|openssl/}
          {can't find Rust compiler|CMake must be installed to build|No CMAKE_CXX_COMPILER could be found}
          {unable to execute|error: command} '{aarch64-linux-gnu-gcc|gcc}'{| failed}: No such file
        source: recalled wording of setuptools and CMake
        confidence: unconfirmed
        example: "error: can't find Rust compiler"
      - name: npymath
        phrases: cannot find -lnpymath
        source: https://github.com/dusty-nv/jetson-inference/issues/1573
        confidence: reported
        example: "/usr/bin/ld: cannot find -lnpymath"
      - name: old-findcuda
        phrases: |
          set to NOTFOUND**CUDA_{cublas_device|nppi|nppicom}_LIBRARY
        source: recalled wording
        confidence: unconfirmed
        example: |
          The following variables are used in this project, but they are set to NOTFOUND.
          CUDA_cublas_device_LIBRARY (ADVANCED)
      - name: samples
        strength: guess
        phrases: |
          <no header> {helper_cuda.h|helper_functions.h|helper_math.h}
          /usr/local/cuda#/samples*: No such file
        source: recalled wording
        confidence: unconfirmed
        example: "bash: cd: /usr/local/cuda/samples: No such file or directory"
      - name: llvm
        cleared_by: [pip-installed]
        phrases: |
          llvm-config failed executing
          Could not find a `llvm-config` binary
          Building llvmlite requires LLVM
          {TBB version is too old|Incompatible TBB version}
        source: recalled wording
        confidence: unconfirmed
        example: "RuntimeError: llvm-config failed executing, please point LLVM_CONFIG to the path for llvm-config"
      - name: llvm
        strength: symptom
        cleared_by: [pip-installed]
        phrases: |
          Failed building wheel for {llvmlite|numba}
        source: https://github.com/numba/numba/issues/6485
        confidence: reported
        example: "Failed building wheel for llvmlite"
      - name: cmake-4
        phrases: |
          Compatibility with CMake 3.5 has been removed
        source: recalled wording
        confidence: unconfirmed
        example: "Compatibility with CMake < 3.5 has been removed from CMake."
      - name: submodule
        strength: guess
        phrases: |
          required git submodules have not been detected
          If you forgot the "--recursive" flag
          {third_party|3rdparty|external|/utils|/plugins}*does not contain a CMakeLists.txt
          Did you run 'git submodule update --init
          <no header> connect_parts.hpp
        source: https://github.com/dusty-nv/jetson-inference/issues/840
        confidence: reported
        example: "CMake Error: required git submodules have not been detected."
      - name: header
        strength: symptom
        cleared_by: [pip-installed, configured]
        when: [jetson|compiling]
        except: cannot find -lpthreads
        phrases: |
          <no header> *{.h|.hpp|.cuh}: No such file or directory
          /usr/bin/ld: cannot find -l
          No package '{gstreamer|glib|gtk|libav}*' found
        source: recalled wording
        confidence: unconfirmed
        example: "/opt/jetson/main.c:2:10: fatal error: gst/gst.h: No such file or directory"
      - strength: symptom
        phrases: |
          ~{cmake|g++|gcc|make}: command not found
          Command '{cmake|make}' not found
        source: recalled wording
        confidence: unconfirmed
        example: "bash: cmake: command not found"
      - name: cmake
        strength: symptom
        cleared_by: [pip-installed]
        phrases: |
          {Failed building wheel for|Could not build wheels for} {onnxsim|onnx-simplifier|onnxoptimizer}
        source: recalled wording
        confidence: unconfirmed
        example: "ERROR: Failed building wheel for onnxsim"

  - id: python-module-missing
    advice:
      - when: [cuda-python]
        summary: This Python has no cuda-python, or version 13, which moved these modules.
        by_hand: >-
          Run `pip3 install 'cuda-python<13'`. On JetPack 7, keep 13 and write `from cuda.bindings import runtime as cudart`.
      - when: [trt-tools]
        summary: This Python lacks one of TensorRT's model tools.
        by_hand: >-
          Run `pip3 install onnx-graphsurgeon polygraphy`. `uff` and `graphsurgeon` come from apt's `uff-converter-tf` and
          `graphsurgeon-tf`, for the system's Python and up to JetPack 5; later, export to ONNX.
      - when: [torch2trt]
        summary: This Python has no torch2trt or trt_pose, which are installed from source.
        by_hand: >-
          Clone it from github.com/NVIDIA-AI-IOT and run `python3 setup.py install --user` with the Python that has torch and
          tensorrt.
      - when: [pycuda]
        summary: This Python has no PyCUDA, which JetPack does not install.
        by_hand: >-
          Run `export PATH=/usr/local/cuda/bin:$PATH CPATH=/usr/local/cuda/include LIBRARY_PATH=/usr/local/cuda/lib64`, then
          `python3 -m pip install pycuda`. Install and run with the same Python and without sudo, which does not see a venv or a
          user's packages.
      - when: [pyds]
        summary: This Python has no DeepStream bindings, which are installed apart from DeepStream.
        by_hand: >-
          Install the aarch64 pyds wheel for your DeepStream and Python from the releases of
          github.com/NVIDIA-AI-IOT/deepstream_python_apps.
      - when: [common]
        summary: >-
          The Python that runs the program lacks this module; sudo, a venv and each Python version have packages of their own.
        by_hand: >-
          Run `python3 -m pip install NAME` with the same Python and user that run the program (`pillow` for PIL, `pyyaml` for
          yaml, `scikit-learn` for sklearn). In a venv, `--system-site-packages` shows apt's modules, such as `gi`.
      - summary: This Python cannot see the modules of jetson-inference.
        by_hand: >-
          Install `libpython3-dev` and `python3-numpy`, then run `cmake ..`, `make`, `sudo make install` and `sudo ldconfig` in its
          build folder. Use the system's python3, or a venv made with `--system-site-packages`.
    signatures:
      - name: pycuda
        strength: guess
        phrases: "Error: No module named '{pycuda|pycuda.driver|pycuda.autoinit}'$"
        source: Python's own wording
        confidence: confirmed
        example: "ModuleNotFoundError: No module named 'pycuda'"
      - name: pyds
        strength: guess
        phrases: "Error: No module named 'pyds'$"
        source: Python's own wording
        confidence: confirmed
        example: "ModuleNotFoundError: No module named 'pyds'"
      - strength: guess
        phrases: "Error: No module named '{jetson|jetson_inference|jetson_utils|jetson_utils_python|jetson_inference_python}'$"
        source: Python's own wording
        confidence: confirmed
        example: "ModuleNotFoundError: No module named 'jetson_utils'"
      - name: torch2trt
        strength: guess
        phrases: |
          Error: No module named '{torch2trt|trt_pose}'$
        source: recalled wording
        confidence: unconfirmed
        example: "ModuleNotFoundError: No module named 'torch2trt'"
      - name: trt-tools
        strength: guess
        phrases: |
          Error: No module named '{onnx_graphsurgeon|polygraphy|uff|graphsurgeon}'$
        source: recalled wording
        confidence: unconfirmed
        example: "ModuleNotFoundError: No module named 'onnx_graphsurgeon'"
      - name: cuda-python
        strength: guess
        phrases: |
          Error: No module named 'cuda'$
          cannot import name '{cudart|cuda|nvrtc}' from 'cuda'
        source: recalled wording
        confidence: unconfirmed
        example: "ImportError: cannot import name 'cudart' from 'cuda' (unknown location)"
      - name: common
        strength: symptom
        cleared_by: [pip-installed, ran-on, configured]
        phrases: |
          Error: No module named '{numpy|PIL|yaml|onnx|onnxsim|onnxscript|tqdm|scipy|sklearn|pandas|matplotlib|seaborn|requests|packaging|gi|ultralytics|transformers|termcolor|tabulate|psutil|serial|wget}'$
        source: recalled wording
        confidence: unconfirmed
        example: "ModuleNotFoundError: No module named 'onnx'"

  - id: pip-permission
    advice:
      - summary: pip may not write there; the folder is the system's, or an earlier `sudo pip` left it to root.
        by_hand: >-
          Install with `pip3 install --user`, or in a venv made with `--system-site-packages`. If the path is in your home
          directory, run `sudo chown -R $USER` on it.
    signatures:
      - strength: guess
        cleared_by: [pip-installed]
        phrases: |
          Could not install packages due to an {OSError|EnvironmentError}: [Errno 13]
          can't create or remove files in install directory
        source: recalled wording
        confidence: unconfirmed
        example: "ERROR: Could not install packages due to an OSError: [Errno 13] Permission denied: '/usr/local/bin/tool'"

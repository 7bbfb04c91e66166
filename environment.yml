# conda env create -f environment.yml, from the top of the checkout.
# pip installs the libraries, so that the versions are those of constraints.txt, as under `make`.
name: pointspectrum
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]

# What pip cannot supply: R, its packages, Pango and the fonts. pyproject.toml lists the Python libraries.
name: foldbridge
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - r-base=4.5
  - r-survival
  - r-glmnet
  - r-ranger
  - r-nnet
  - r-islr
  - rpy2>=3.6
  - weasyprint>=69
  - font-ttf-noto
  - font-ttf-noto-cjk
  # References for the tests
  - r-boot
  - r-metafor
  - r-jsonlite

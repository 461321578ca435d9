# foldbridge with its peers, kept apart from the environment that the tests use.
name: foldbridge-bench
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
  # Peers
  - r-boot
  - r-caret
  - r-e1071
  - r-rms
  - r-riskregression
  - r-jsonlite

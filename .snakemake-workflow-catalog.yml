usage:
  mandatory-flags:
    desc: The Snakefile imports the library, so install the repository with pip first.
    flags:
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true

from empathy_audit.cli.main import main

main()

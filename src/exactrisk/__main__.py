from exactrisk.cli.main import main

main()

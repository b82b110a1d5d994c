from evalsite.cli.main import main

main()

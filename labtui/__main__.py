from labtui.cli.app import main

main()

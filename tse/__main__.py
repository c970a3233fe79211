from tse.cli import main

main()

from lmrepl.cli import main

main()

from taskpact.cli import main

main()

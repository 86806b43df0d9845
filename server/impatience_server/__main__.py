from impatience_server.cli import main

main()

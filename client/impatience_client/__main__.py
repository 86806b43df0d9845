from impatience_client.cli import main

main()

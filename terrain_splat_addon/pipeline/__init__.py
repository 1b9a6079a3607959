"""The one export, which plans and then executes. The sidebar, the API, the command line and the farm all run it."""

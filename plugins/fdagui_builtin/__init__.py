"""The methods that ship with fdagui. They use only `fdagui.plugin`, like any third party."""

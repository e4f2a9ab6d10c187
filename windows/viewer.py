"""gpudec-view.exe"""

from gpudec._cli import bundle, launcher

bundle.run(launcher.main)

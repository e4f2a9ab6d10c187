"""gpudec.exe"""

from gpudec._cli import bundle, main

bundle.run(main.main)

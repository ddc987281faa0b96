from .lab.folder import init as init
from .lab.serving import serve as serve
from .lab.texts import instructions as instructions
from .lab.texts import texts as texts
from .studies.play import play as play

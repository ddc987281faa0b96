web: otree prodserver1of2

from .api.estimation import Fit as Fit
from .api.estimation import GroupFit as GroupFit
from .api.estimation import HierarchicalFit as HierarchicalFit
from .api.estimation import SampleOptions as SampleOptions
from .api.estimation import read_decisions as read_decisions
from .api.estimation import sfem as sfem
from .api.estimation import simulate_subjects as simulate_subjects
from .api.estimation import write_decisions as write_decisions
from .api.games import Observation as Observation
from .api.games import game as game
from .api.games import game_theory as game_theory
from .api.games import ordinal_games as ordinal_games
from .api.people import Forecast as Forecast
from .api.people import ModelScore as ModelScore
from .api.people import Prediction as Prediction
from .api.people import fit_people as fit_people
from .api.people import forecast as forecast
from .api.people import predict as predict
from .api.people import simulate_people as simulate_people
from .api.persons import Parameter as Parameter
from .api.persons import People as People
from .api.persons import Person as Person
from .api.persons import load_people as load_people
from .api.player_files import GamePolicy as GamePolicy
from .api.player_files import Policy as Policy
from .api.player_files import players as players
from .api.player_files import write_policy as write_policy
from .api.player_files import write_prompts as write_prompts
from .api.player_files import write_transcripts as write_transcripts
from .api.regressions import FittedModel as FittedModel
from .api.regressions import RegressionTable as RegressionTable
from .api.regressions import regress as regress
from .api.reports import Cooperation as Cooperation
from .api.reports import Package as Package
from .api.reports import Study as Study
from .api.reports import cooperation as cooperation
from .api.reports import package as package
from .api.reports import read_study as read_study
from .api.reports import report as report
from .api.reports import strategy_diagram as strategy_diagram
from .api.rules import FAMILIES as FAMILIES
from .api.rules import STRATEGIES as STRATEGIES
from .api.rules import Action as Action
from .api.rules import Chat as Chat
from .api.rules import Game as Game
from .api.rules import PdlabError as PdlabError
from .api.rules import PdlabWarning as PdlabWarning
from .api.rules import Player as Player
from .api.rules import PlayerFailure as PlayerFailure
from .api.rules import Rules as Rules
from .api.rules import State as State
from .api.rules import Strategy as Strategy
from .api.rules import strategy as strategy
from .api.rules import strategy_set as strategy_set
from .api.steps import Controller as Controller
from .api.steps import Folded as Folded
from .api.steps import Heading as Heading
from .api.steps import Lines as Lines
from .api.steps import Notice as Notice
from .api.steps import Outcome as Outcome
from .api.steps import Question as Question
from .api.steps import Step as Step
from .api.steps import StepSettings as StepSettings
from .api.steps import Turn as Turn
from .lab.backup import backup as backup
from .lab.folder import init as init
from .lab.serving import serve as serve
from .lab.texts import instructions as instructions
from .lab.texts import texts as texts
from .planning.result import Plan as Plan
from .planning.study import plan as plan
from .rehearsal.rehearse import rehearse as rehearse
from .rehearsal.result import Rehearsal as Rehearsal
from .replication.collusion.study import (
    replicate_algorithmic_collusion as replicate_algorithmic_collusion,
)
from .replication.cooperation.study import (
    replicate_algorithmic_cooperation as replicate_algorithmic_cooperation,
)
from .replication.language_models.study import (
    replicate_language_models as replicate_language_models,
)
from .replication.metacognition.study import replicate_metacognition as replicate_metacognition
from .simulation.play import play as play
from .simulation.tournament.result import Tournament as Tournament
from .simulation.tournament.study import tournament as tournament
from .simulation.trace import trace as trace
from .training.game_sweep import GameSweep as GameSweep
from .training.policies import draw_policy as draw_policy
from .training.policies import load_policy as load_policy
from .training.probing import probe as probe
from .training.reading import read_sweep as read_sweep
from .training.sweep import Sweep as Sweep
from .training.training import train as train

"""Players and their files."""

from bots.llm.template_files import write_prompts
from bots.llm.transcript import write_transcripts
from bots.qlearning.any_game.policy import GamePolicy
from bots.qlearning.policy import Policy
from bots.qlearning.policy_file import write_policy
from bots.registry import players

__all__ = ["GamePolicy", "Policy", "players", "write_policy", "write_prompts", "write_transcripts"]

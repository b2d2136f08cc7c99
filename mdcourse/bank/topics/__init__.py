"""What is asked of a model. Every problem on one topic has the same exercises, for the same points."""

from mdcourse.bank.topics.bic import BIC
from mdcourse.bank.topics.em import EM
from mdcourse.bank.topics.gibbs import Gibbs
from mdcourse.bank.topics.sem import SEM
from mdcourse.bank.topics.topic import Topic

TOPICS: dict[str, type[Topic]] = {topic.name: topic for topic in (EM, SEM, Gibbs, BIC)}

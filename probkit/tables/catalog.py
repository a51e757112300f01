"""Every built-in table, by the name of its command."""

from probkit.games.herz import declaration as herz
from probkit.games.qin import tables as qin
from probkit.tables import expressions

TABLES = {table.name: table for table in (*qin.TABLES, *herz.TABLES, herz.SCENE, expressions.DICE)}

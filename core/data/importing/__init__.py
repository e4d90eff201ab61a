"""Users' own facts: from files as people save them to a `Dataset`, or to more facts for one."""

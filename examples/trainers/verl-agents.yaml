# verl's own agent loops, each wrapped so that compute_score gets its whole episode. Add your own in the same way.
- name: single_turn_agent
  _target_: rubricate.verl.EpisodeLoop
  loop: verl.experimental.agent_loop.single_turn_agent_loop.SingleTurnAgentLoop
- name: tool_agent
  _target_: rubricate.verl.EpisodeLoop
  loop: verl.experimental.agent_loop.tool_agent_loop.ToolAgentLoop

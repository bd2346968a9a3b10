"""The paper's three LLM steps, and asking them of an endpoint safely."""

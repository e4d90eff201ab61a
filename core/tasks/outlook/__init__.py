"""Will (S, R, O) occur within a horizon, why, and how often have such forecasts come true?"""

"""The complete scan: where the run from every seed ends.

Most seeds only need to be told which attractor they lead to, which takes little precision. So every seed is first
*scouted* with cheap passes, until it comes to rest or enters ground that earlier seeds have charted. Each distinct
resting place is then *confirmed* by exact passes under cafr's stopping rule. Where most seeds stay alone, a *sieve*
sets them aside beforehand.
"""

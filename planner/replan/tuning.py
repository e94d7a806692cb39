"""The replanner's budgets and prices. None affects a verdict, and none reads the clock."""

# Prices in the heuristic, in steps.
RISK = 1.0  # a step with several outcomes needs a plan for the others too
JITTER = 0.3  # noise for a fresh start: enough to break ties, too little to outweigh a step
LEAST_PRICE = 0.2  # where prices are costs: free actions would leave no slope to follow
MOST_PRICE = 1e12  # so that sums of prices stay finite
FUEL_STEPS = 3  # for a step that burns the usual amount, where fuel is what a search saves
FUEL_WEIGHTS = (1.5, 2.5)  # of the fuel still needed, over that which is spent
GIVING_UP = 10  # for leading to a search that was given up: a detour is likely to be cheaper

# States expanded with no fall in the estimate, before a weak search widens its choice.
HELPFUL_AFTER = 20  # the relaxed plan's own actions seldom stall for longer if they work at all
EVERY_AFTER = 300  # all actions, and novelty, which are dear for each state
COUNTING_TRIES = 40  # states whose landmark count does not fall, in one turn of that queue
NOVELTY_TRIES = 8  # states that are not novel, before the next queue has its turn

# States for one search.
REJOIN_STATES = range(10, 100)  # to rejoin: less after each failure, since a new plan is sure
SEARCH_STATES = 500  # for a weak plan or one goal, at first: most weak plans need fewer
BRIEF_STATES = 30  # in their place, where the agenda has just done better
FIRST_WORK = 2_000_000  # states times actions and axioms: huge tasks try the agenda sooner
DEAD_ARRIVALS = 5  # ways to one goal that each lose another, before the agenda changes its order

# With numbers.
LONGEST_LEAP = 10_000  # repetitions of one action that a search takes as one step
STEPS_A_STATE = 20  # those repetitions take about as long as one estimate
LEAP_PACES = (4, 1)  # states of the two searches that only leap, for each of the complete one
DISTANCE = 1000.0  # steps for each of the distance to the goal: FF only breaks its ties
SWEEP_PACE = 4  # states of the search without FF for each of one with it, in about the same time
SWEEP_BYTES = 400_000_000  # it stops there

# Weak plans for the first attempt. One unlucky plan can need a huge controller.
FIRST_ALLOWANCE = 300

# Times that a node's condition may grow in a loop. A bound that then still moves is taken to follow
# a counter, which would move it one step at a time, however wide its range.
MOST_GROWTHS = 6
# Retries with a node each, before a way that needs no retry is sought. The later ones are so rare
# that it matters little what their nodes do.
MOST_RETRIES = 16

# Learning from dead ends, which must not cost more than it saves.
SPREAD_BUDGET = 2_000_000  # literals handled in carrying one over to other actions
STATES_A_LESSON, MOST_LESSONS = 10, 50  # dead ends that a stalled weak search learns from
MUTEX_FACTS = 30_000  # the table has a bit for each pair: about 100 MB
MUTEX_WORK = 1_500_000_000  # word operations: a second or two

# Turns for greedy search over explicit states.
FIRST_TURN = 10_000  # states; most tasks are done sooner, and pay nothing
TURN_GROWTH = 1.25  # resuming walks the graph once, so turns must grow with it
MOST_EDGES, MOST_BYTES = 10_000_000, 200_000_000  # past either it is dropped, to bound memory
MOST_ADOPTED = 50_000  # states of a plan that become rules; past this, the file would be vast

# And for blind search.
BLIND_STATE = 200  # operators of the relaxation that take FF as long as making a state does
LEAST_PACE, MOST_PACE = 10, 100  # of its states for each of the rest; at fewer, FF is cheap enough

# Turns for the PRP policy.
FIRST_PRP_TURN = 2500  # weak plans: a controller that generalises seldom needs as many
PRP_PACE = 150  # states for each weak plan, which take about as long
PRP_RULES = 500  # it pays only where few rules cover many states
PRP_STATES = 2_000_000  # the plan takes about 1 kB for each

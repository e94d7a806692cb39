"""Tiny training sets, played by a policy simple enough to learn in a second."""

from random import Random


def knightly_pgn(games, plies=16, seed=0):
    """Chess games that open at random, and then move a knight whenever they can."""
    import chess

    rng, texts = Random(seed), []
    for _ in range(games):
        board = chess.Board()
        while board.ply() < plies and not board.is_game_over():
            moves = list(board.legal_moves)
            knights = [m for m in moves if board.piece_type_at(m.from_square) == chess.KNIGHT]
            board.push(rng.choice(knights if knights and board.ply() >= 2 else moves))
        result = rng.choice(["1-0", "0-1", "1/2-1/2", "*"])
        texts.append(
            f'[Result "{result}"]\n\n{chess.Board().variation_san(board.move_stack)} {result}\n'
        )
    return "\n".join(texts)

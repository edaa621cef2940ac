import gc
import time
from concurrent.futures import ThreadPoolExecutor

import interp
from interp.compile.generate import generate


def test_threads_can_generate_code_while_garbage_is_collected():
    """As those of `calibrate` and `--by` do. The fault showed only at different depths of the stack."""
    model = interp.load("random_effects")._model

    def at_depth(depth):
        return at_depth(depth - 1) if depth else generate.__wrapped__(model).module()

    def let_another_thread_run(*_):
        time.sleep(1e-5)

    threshold = gc.get_threshold()
    gc.callbacks.append(let_another_thread_run)
    gc.set_threshold(50, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as threads:
            assert len(set(threads.map(at_depth, range(16)))) == 1
    finally:
        gc.set_threshold(*threshold)
        gc.callbacks.remove(let_another_thread_run)

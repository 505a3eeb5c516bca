package scenarios;

/**
 * Lets calls through while the JIT warms up, then stops one for good. make-core forbids
 * inlining it, so closing it deoptimises none of its callers.
 */
final class Gate implements Runnable {
    /** Calls that get a method compiled by C1, and by C2, under -Xbatch. */
    static final int C1_CALLS = 1_000;
    static final int C2_CALLS = 40_000;

    private int passes;

    Gate(int passes) {
        this.passes = passes;
    }

    @Override
    public void run() {
        if (passes-- <= 0) {
            Stage.parkForever();
        }
    }
}

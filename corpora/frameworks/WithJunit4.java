package scenarios;

import org.junit.Test;
import org.junit.runner.JUnitCore;

/** With a timeout, JUnit 4 runs the test on a thread of its own. */
public final class WithJunit4 implements Stage.Part {
    @Test(timeout = Stage.HOUR_MILLIS)
    public void decodes() {
        Faults.decode();
    }

    @Override
    public void play() {
        JUnitCore.runClasses(WithJunit4.class);
    }
}

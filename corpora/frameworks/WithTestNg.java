package scenarios;

import org.testng.TestNG;
import org.testng.annotations.Test;

public final class WithTestNg implements Stage.Part {
    @Test
    public void decodes() {
        Faults.decode();
    }

    @Override
    public void play() {
        TestNG runner = new TestNG(false);
        runner.setTestClasses(new Class<?>[] {WithTestNg.class});
        runner.run();
    }
}

package scenarios;

import org.junit.jupiter.api.Test;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The test waits while another thread crashes. */
final class WithJunit5 implements Stage.Part {
    @Test
    void decodes() throws InterruptedException {
        Thread worker = new Thread(Faults::decode, "worker");
        worker.start();
        worker.join();
    }

    @Override
    public void play() {
        LauncherFactory.create().execute(LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClass(WithJunit5.class)).build());
    }
}

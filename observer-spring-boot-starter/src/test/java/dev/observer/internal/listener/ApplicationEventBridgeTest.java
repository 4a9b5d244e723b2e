package dev.observer.internal.listener;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.internal.delivery.Statistics;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.support.GenericApplicationContext;

class ApplicationEventBridgeTest {

    @Test
    void publishesThroughTheMulticasterWhereSpringHasNoMethodThatListsListeners() {
        List<ApplicationEvent> heard = new ArrayList<>();
        DatabaseEvent event = ChangesMissed.builder("a test").table("t").build();
        try (GenericApplicationContext context = new GenericApplicationContext()) {
            context.refresh();
            context.addApplicationListener(heard::add);

            new ApplicationEventBridge(
                            List.of(context), new Statistics(), ApplicationEventBridge.listenersMethod("renamed"))
                    .on(event);

            assertThat(heard).containsExactly(event);
        }
    }
}

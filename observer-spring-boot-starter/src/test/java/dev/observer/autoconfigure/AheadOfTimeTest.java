package dev.observer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.observer.internal.listener.ApplicationEventBridge;
import dev.observer.internal.sqlite.driver.Batches;
import dev.observer.messaging.OutboxListener;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.GeneratedFiles;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.javapoet.ClassName;
import org.springframework.test.util.ReflectionTestUtils;

/** What Spring's ahead-of-time processing makes of the starter. {@code .ci/outside} compiles and runs such code. */
class AheadOfTimeTest {

    private static final InMemoryGeneratedFiles FILES = new InMemoryGeneratedFiles();
    private static final RuntimeHints HINTS = new RuntimeHints();

    record Placed(int id) {}

    static class Pool extends HikariDataSource {}

    static class Listener {
        @OutboxListener
        void on(Placed placed) {}
    }

    @BeforeAll
    static void process() {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.register(Pool.class, Listener.class, ObserverAutoConfiguration.class);
            DefaultGenerationContext generation =
                    new DefaultGenerationContext(new NameGenerator(ClassName.get(AheadOfTimeTest.class)), FILES, HINTS);
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
            generation.writeGeneratedContent();
        }
    }

    @Test
    void generatesTheWrapperOfThePool() {
        assertThat(FILES.getGeneratedFiles(GeneratedFiles.Kind.CLASS).keySet())
                .anyMatch(name -> name.contains("AheadOfTimeTest$Pool$$SpringCGLIB$$"));
    }

    @Test
    void namesListenersAndTheirMessages() throws NoSuchMethodException {
        assertThat(RuntimeHintsPredicates.reflection()
                        .onMethodInvocation(Listener.class.getDeclaredMethod("on", Placed.class)))
                .accepts(HINTS);
        assertThat(RuntimeHintsPredicates.reflection().onMethodInvocation(Placed.class, "id"))
                .accepts(HINTS);
    }

    @Test
    void namesTheMethodThatListsAContextsListeners() {
        Method method = (Method) ReflectionTestUtils.getField(ApplicationEventBridge.class, "LISTENERS");

        assertThat(RuntimeHintsPredicates.reflection().onMethodInvocation(method))
                .accepts(HINTS);
    }

    @Test
    void namesTheProxyOfCallableStatements() {
        assertThat(RuntimeHintsPredicates.proxies().forInterfaces(CallableStatement.class))
                .accepts(HINTS);
        assertThat(RuntimeHintsPredicates.reflection().onMethodInvocation(CallableStatement.class, "wasNull"))
                .accepts(HINTS);
    }

    // Without them an autocommit batch would silently run as a whole, so a new driver must not lose them unnoticed.
    @Test
    void theDriverHasTheFieldsThatBatchesUseAndTheyAreNamed() {
        Map.of("VALUES", Object[].class, "COUNT", int.class).forEach((constant, type) -> {
            Field field = (Field) ReflectionTestUtils.getField(Batches.class, constant);

            assertThat(field).as(constant).isNotNull();
            assertThat(field.getType()).isEqualTo(type);
            assertThat(HINTS.reflection().getTypeHint(field.getDeclaringClass()).fields())
                    .anyMatch(hint -> hint.getName().equals(field.getName()));
        });
    }

    @Test
    void namesEverySqlScript() throws IOException {
        Resource[] scripts = new PathMatchingResourcePatternResolver().getResources("classpath*:dev/observer/**/*.sql");

        assertThat(scripts).isNotEmpty().allSatisfy(script -> {
            String url = script.getURL().toString();
            assertThat(RuntimeHintsPredicates.resource().forResource(url.substring(url.lastIndexOf("dev/observer/"))))
                    .accepts(HINTS);
        });
    }
}

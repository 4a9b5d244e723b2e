package dev.observer.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.AnnotationBasedArgumentsProvider;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.ArgumentsSource;
import org.junit.jupiter.params.support.ParameterDeclarations;

/** Runs a {@link ContractTest} once on each of these backends that the build has selected. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@ArgumentsSource(OnDatabases.Selected.class)
public @interface OnDatabases {

    Backend[] value() default {Backend.SQLITE, Backend.POSTGRES, Backend.LOGICAL, Backend.MYSQL};

    final class Selected extends AnnotationBasedArgumentsProvider<OnDatabases> {
        @Override
        protected Stream<Arguments> provideArguments(
                ParameterDeclarations parameters, ExtensionContext context, OnDatabases databases) {
            return Stream.of(databases.value())
                    .filter(Backend.selected()::contains)
                    .map(Arguments::of);
        }
    }
}

package dev.observer.internal.messaging;

import java.lang.reflect.Type;
import java.util.Arrays;
import org.springframework.core.ResolvableType;

/** Carries a listener's type arguments over to the class of a message. */
final class DeclaredTypes {

    private DeclaredTypes() {}

    /** For {@code Created} under a sealed {@code Event<Item>}, that is {@code Created<Item>}. */
    static Type of(Class<?> message, Type declared) {
        ResolvableType parameter = ResolvableType.forType(declared);
        if (declared instanceof Class<?> || message.getTypeParameters().length == 0) {
            return message;
        }
        if (parameter.toClass() == message) {
            return declared;
        }
        ResolvableType[] passedUp =
                ResolvableType.forClass(message).as(parameter.toClass()).getGenerics();
        ResolvableType[] arguments = Arrays.stream(message.getTypeParameters())
                .map(variable -> {
                    for (int i = 0; i < passedUp.length; i++) {
                        if (passedUp[i].getType().equals(variable)) {
                            return parameter.getGeneric(i);
                        }
                    }
                    return ResolvableType.forClass(
                            ResolvableType.forType(variable).toClass());
                })
                .toArray(ResolvableType[]::new);
        return ResolvableType.forClassWithGenerics(message, arguments).getType();
    }
}

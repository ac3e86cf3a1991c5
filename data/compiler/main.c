/* compile-data OUTPUT.c FILE...: compiles the built-in tables into a C array. */
#include <stdio.h>

#include "base/file.h"
#include "tables.h"

#define BYTES_PER_LINE 32

static void write_array(struct hl_buffer *source, const struct hl_buffer *catalog)
{
    hl_buffer_add_text(source, "/* Made by compile-data from the files under data/. */\n"
                               "#include \"catalog/layers.h\"\n\n"
                               "_Alignas(8) const unsigned char hl_built_in_catalog[] = {");
    for (size_t i = 0; i < catalog->size; i++) {
        if (i % BYTES_PER_LINE == 0)
            hl_buffer_add_char(source, '\n');
        hl_buffer_add_decimal(source, (unsigned char)catalog->data[i], 0);
        hl_buffer_add_char(source, ',');
    }
    hl_buffer_add_text(
        source, "\n};\nconst size_t hl_built_in_catalog_size = sizeof(hl_built_in_catalog);\n");
}

static bool write_output(const struct hl_data *data, const char *path, struct hl_error *error)
{
    struct hl_buffer catalog = {0};
    struct hl_buffer source = {0};
    struct hl_builder *builder = hl_builder_new(error);
    bool done = builder && hl_data_build(data, builder, error) &&
                hl_builder_finish(builder, "built in", "", &catalog, error);
    if (done) {
        write_array(&source, &catalog);
        done = source.failed ? hl_fail_memory(error)
                             : hl_replace_file(path, source.data, source.size, 0644, error);
    }
    hl_builder_free(builder);
    hl_buffer_free(&catalog);
    hl_buffer_free(&source);
    return done;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: compile-data OUTPUT.c FILE...\n", stderr);
        return 2;
    }
    struct hl_error error;
    struct hl_data data = {0};
    struct hl_statements statements = {0};
    bool done = true;
    for (int i = 2; done && i < argc; i++)
        done = hl_read_statements(argv[i], &data.arena, &statements, &error);
    done = done && hl_data_read(&data, &statements, &error) && write_output(&data, argv[1], &error);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    hl_data_free(&data);
    hl_array_free(&statements);
    return done ? 0 : 1;
}

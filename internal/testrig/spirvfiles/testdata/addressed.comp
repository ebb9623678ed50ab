#version 450
#extension GL_EXT_buffer_reference : require
// The offset of "total" is fixed by the default of COUNT, in memory that no binding describes.
layout(constant_id = 0) const int COUNT = 2;
layout(buffer_reference) buffer Record { float parts[COUNT]; float total; };
layout(push_constant) uniform Push { Record record; };

void main() {
    record.total = 0;
    for (int i = 0; i < COUNT; i++) record.total += record.parts[i];
}

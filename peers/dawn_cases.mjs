// Runs the texture cases on Dawn, a second opinion on their model: node dawn_cases.mjs FILE, beside `npm install webgpu`.
// It knows only as much of the case format as internal/testrig/texturecases writes.
import { readFileSync } from 'node:fs';
import { create, globals } from 'webgpu';

const { GPUBufferUsage: Buffers, GPUTextureUsage: Textures, GPUMapMode, GPUShaderStage } = globals;
const ROW_ALIGNMENT = 256;
const instances = []; // a device dies with its instance

async function open(toggles) {
  instances.push(create([`enable-dawn-features=${toggles}`]));
  const adapter = await instances.at(-1).requestAdapter();
  const wanted = ['float32-filterable', 'bgra8unorm-storage', 'texture-formats-tier1', 'texture-formats-tier2'];
  return adapter.requestDevice({ requiredFeatures: wanted.filter((feature) => adapter.features.has(feature)) });
}

// The width of each channel, from the format's name.
const channelBits = (format) =>
  [...format.replace('depth', 'r').matchAll(/([rgba]+)(\d+)/g)].flatMap(([, letters, bits]) => [...letters].map(() => Number(bits)));
const texelBytes = (format) => channelBits(format).reduce((a, b) => a + b) / 8;

// Gives the channels of packed texels: normalised ones as numbers, and the others as their bits.
function channels(format, bytes) {
  const numbers = [];
  for (let start = 0; start < bytes.length; start += texelBytes(format)) {
    let texel = BigInt(`0x${Buffer.from(bytes.subarray(start, start + texelBytes(format))).reverse().toString('hex')}`);
    for (const bits of channelBits(format)) {
      const code = Number(format.includes('snorm') ? BigInt.asIntN(bits, texel) : BigInt.asUintN(bits, texel));
      numbers.push(format.includes('norm') ? Math.max(code / (2 ** (bits - format.includes('snorm')) - 1), -1) : code);
      texel >>= BigInt(bits);
    }
  }
  return numbers;
}

// WebGPU copies nothing into depth32float, so the depths are drawn.
function drawDepths(device, texture, bytes) {
  const code = `const depths = array(${new Float32Array(Uint8Array.from(bytes).buffer).join('f, ')}f);
    @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4(vec2f(vec2(i % 2, i / 2)) * 4 - 1, 0, 1); }
    @fragment fn texel(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 { return depths[u32(at.y) * ${texture.width} + u32(at.x)]; }`;
  const module = device.createShaderModule({ code });
  const depthStencil = { format: texture.format, depthWriteEnabled: true, depthCompare: 'always' };
  const depthStencilAttachment = { view: texture.createView(), depthLoadOp: 'load', depthStoreOp: 'store' };
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment });
  pass.setPipeline(device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment: { module, targets: [] }, depthStencil }));
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

async function readBack(device, size, copy) {
  const buffer = device.createBuffer({ size, usage: Buffers.MAP_READ | Buffers.COPY_DST });
  const encoder = device.createCommandEncoder();
  copy(encoder, buffer);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return buffer.getMappedRange().slice(0);
}

// Each bind function gives a layout entry and a resource, and may give a way to compare the contents with an expectation.
function bindBuffer(device, type, item, writable) {
  const Numbers = { f: Float32Array, u: Uint32Array, i: Int32Array }[type.match(/array<array<(?:vec4)?(.)/)[1]];
  const size = item.size ?? 4 * item.values.length;
  const buffer = device.createBuffer({ size, usage: Buffers.STORAGE | Buffers.COPY_DST | Buffers.COPY_SRC });
  if (item.values) device.queue.writeBuffer(buffer, 0, Numbers.from(item.values));
  const read = () => readBack(device, size, (encoder, back) => encoder.copyBufferToBuffer(buffer, 0, back, 0, size));
  return {
    layout: { buffer: { type: writable ? 'storage' : 'read-only-storage' } },
    resource: { buffer },
    compare: async (expect) => [new Numbers(await read()), Numbers.from(expect.values)],
  };
}

function bindSampler(device, item) {
  const [addressModeU, addressModeV, addressModeW] = (item.address ?? []).map(
    (mode) => ({ clamp: 'clamp-to-edge', repeat: 'repeat', mirror: 'mirror-repeat' })[mode]);
  const filters = { magFilter: item.filter, minFilter: item.filter, mipmapFilter: item.mip_filter };
  const type = item.compare ? 'comparison' : Object.values(filters).includes('linear') ? 'filtering' : 'non-filtering';
  const resource = device.createSampler({ ...filters, addressModeU, addressModeV, addressModeW, compare: item.compare?.replace('_', '-') });
  return { layout: { sampler: { type } }, resource };
}

function bindTexture(device, type, item) {
  const [, kind, shape, first, access] = type.match(/texture_(storage_|depth_)?(\w+)(?:<(\w+)(?:, (\w+))?>)?/);
  const format = item.format ?? first, viewDimension = shape.replace('_', '-'), isStorage = kind === 'storage_';
  const [width, height = 1, depth = item.layers ?? (shape === 'cube' ? 6 : 1)] = item.size;
  const texture = device.createTexture({
    format, size: [width, height, depth], mipLevelCount: item.levels, dimension: ['1d', '3d'].includes(shape) ? shape : '2d',
    usage: Textures.COPY_DST | Textures.COPY_SRC | (isStorage ? Textures.STORAGE_BINDING : Textures.TEXTURE_BINDING) |
      (format === 'depth32float' ? Textures.RENDER_ATTACHMENT : 0),
  });
  const levels = Array.from({ length: item.levels ?? 1 }, (_, mipLevel) => {
    const size = [width, height, depth].map((n, axis) => (axis === 2 && shape !== '3d' ? n : Math.max(n >> mipLevel, 1)));
    return { place: { texture, mipLevel }, size, bytesPerRow: size[0] * texelBytes(format), rows: size[1] * size[2] };
  });
  let bytes = Buffer.from(item.base64 ?? '', 'base64');
  if (format === 'depth32float') drawDepths(device, texture, bytes);
  else if (item.base64) {
    for (const { place, size, bytesPerRow, rows } of levels) {
      device.queue.writeTexture(place, Uint8Array.from(bytes), { bytesPerRow, rowsPerImage: size[1] }, size);
      bytes = bytes.subarray(bytesPerRow * rows);
    }
  }
  async function read() {
    const parts = [];
    for (const { place, size, bytesPerRow, rows } of levels) {
      const padded = Math.ceil(bytesPerRow / ROW_ALIGNMENT) * ROW_ALIGNMENT;
      const data = await readBack(device, padded * rows, (encoder, buffer) =>
        encoder.copyTextureToBuffer(place, { buffer, bytesPerRow: padded, rowsPerImage: size[1] }, size));
      for (let row = 0; row < rows; row++) parts.push(new Uint8Array(data, row * padded, bytesPerRow));
    }
    return Buffer.concat(parts);
  }
  return {
    layout: isStorage
      ? { storageTexture: { format, viewDimension, access: { read: 'read-only', write: 'write-only' }[access] ?? 'read-write' } }
      : { texture: { viewDimension, sampleType: kind ? 'depth' : { f32: 'float', u32: 'uint', i32: 'sint' }[first] } },
    resource: texture.createView({ dimension: viewDimension, baseMipLevel: item.level, mipLevelCount: item.level && 1 }),
    compare: async (expect) => [channels(format, await read()), channels(format, Buffer.from(expect.base64, 'base64'))],
  };
}

// Gives the first difference, if there is one, and throws what Dawn refuses.
async function run(device, c) {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code: c.wgsl });
  const items = [c.buffers, c.textures, c.samplers].flat();
  const bound = [...c.wgsl.matchAll(/@binding\((\d+)\) var(<.*?>)? (\w+): (.*);/g)].map(([, binding, space, name, type]) => {
    const item = items.find((each) => each?.name === name);
    const made = space ? bindBuffer(device, type, item, space.includes('write'))
      : type.startsWith('sampler') ? bindSampler(device, item) : bindTexture(device, type, item);
    return { name, binding: Number(binding), ...made };
  });
  const layout = device.createBindGroupLayout({
    entries: bound.map(({ binding, layout }) => ({ binding, visibility: GPUShaderStage.COMPUTE, ...layout })),
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(device.createComputePipeline({ layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }), compute: { module } }));
  pass.setBindGroup(0, device.createBindGroup({ layout, entries: bound.map(({ binding, resource }) => ({ binding, resource })) }));
  pass.dispatchWorkgroups(...c.workgroups);
  pass.end();
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  for (const expect of c.expect) {
    const [got, want] = await bound.find(({ name }) => name === expect.name).compare(expect);
    const i = want.findIndex((number, i) => !(Math.abs(got[i] - number) <= (expect.abs ?? 0)));
    if (i >= 0) return `number ${i} of ${expect.name} is ${got[i]}, want ${want[i]}`;
  }
  return undefined;
}

const KNOWN_FAULTS = {
  // It reads an unsigned layer as a signed one, and so clamps the largest to the first, where WGSL asks for the last.
  'textures/huge_layers': 'Dawn',
  // Dawn does not avoid this one. See docs/drivers.md.
  'textures/far_coordinates': 'the driver',
  'textures/sample_grad/far': 'the driver',
};
const strict = await open('allow_unsafe_apis');
// Some storage formats need features that Dawn withholds on lavapipe. Its compiler and its Vulkan code serve them all the same.
const lax = await open('allow_unsafe_apis,skip_validation');

async function judge(c) {
  if (c.expect_trap) return ['not run, as WebGPU has no traps'];
  if (/atomic>|r64uint/.test(c.wgsl)) return ['not run, as WebGPU has no texture atomics or r64uint'];
  let agreement = 'agree', difference;
  try {
    difference = await run(strict, c).catch((error) => {
      if (!/storage texture access|StorageBinding/.test(error.message)) throw error;
      agreement = "agree, with Dawn's validation off";
      return run(lax, c);
    });
  } catch (error) {
    return [/requires feature/.test(error.message) ? 'not run, as Dawn lacks a feature here' : 'FAILED', error.message.split('\n')[0]];
  }
  if (!difference) return [agreement];
  if (c.name in KNOWN_FAULTS) return [`differ through a fault of ${KNOWN_FAULTS[c.name]}`, difference];
  return [c.name.includes('out_of_range') && c.wgsl.includes('textureLoad') ? 'differ where WGSL allows it' : 'FAILED', difference];
}

console.log('Dawn on', strict.adapterInfo.description);
const counts = {};
for (const line of readFileSync(process.argv[2], 'utf8').split('\n').filter((text) => text.startsWith('{'))) {
  const c = JSON.parse(line);
  const [verdict, reason] = await judge(c);
  counts[verdict] = (counts[verdict] ?? 0) + 1;
  if (reason) console.log(`${c.name}: ${verdict}: ${reason}`);
}
for (const [verdict, count] of Object.entries(counts)) console.log(count, verdict);
process.exit(counts.FAILED || !counts.agree ? 1 : 0);

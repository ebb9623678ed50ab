//! Compiles a case with vyre, evaluates it with the reference interpreter, and writes both results.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{json, Map, Value as Json};
use vyre_foundation::ir::{
    DataType, GraphInput, GraphOutput, Program, ProgramGraph, ShapeDim, ValueContract, ValueLifetime,
};
use vyre_megakernel::{
    attach_target, compile, compile_selected_modules, Artifact, ArtifactEnvelope, CompileRequest, Digest,
    EmittedTargetModule, ExternalFacts, SearchBudget, TargetCompiler,
};
use vyre_reference::{is_reference_input, is_reference_output, reference_eval_with_grid, value::Value};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
pub type Values = BTreeMap<String, Vec<u8>>;

/// One artifact and the submissions to try on it.
#[derive(Default)]
pub struct Case {
    pub name: String,
    /// The graph's nodes, in order. Buffers of the same name are the same value.
    pub programs: Vec<Program>,
    pub runs: Vec<Run>,
    /// How far an f32 result may lie from the reference's, relative to max(1, |result|).
    pub tolerance: f64,
}

#[derive(Default)]
pub struct Run {
    pub inputs: Values,
    /// Workgroups, if not those that the artifact pins.
    pub grid: Option<[u32; 3]>,
}

pub fn write(case: &Case, folder: &Path) -> Result<()> {
    let envelope = envelope(case)?;
    let pinned = envelope.target_payloads()[0].entries()[0].grid_size;
    let mut runs = Vec::new();
    for run in &case.runs {
        let mut record = json!({"inputs": hex(&run.inputs), "grid": run.grid});
        match evaluate(&case.programs, &run.inputs, run.grid.unwrap_or(pinned)) {
            Ok(results) => record["results"] = hex(&results),
            Err(error) => record["trap"] = trap(&error.to_string()).ok_or(error)?,
        }
        runs.push(record);
    }
    let buffers = case.programs.iter().flat_map(|program| program.buffers());
    let floats = buffers.filter(|b| b.element() == DataType::F32 && is_reference_output(b) && case.tolerance > 0.0);
    let tolerances: BTreeMap<_, _> = floats.map(|b| (b.name(), case.tolerance)).collect();
    let record = json!({"tolerances": tolerances, "runs": runs});
    std::fs::write(folder.join(format!("{}.vyre", case.name)), envelope.to_bytes()?)?;
    std::fs::write(folder.join(format!("{}.json", case.name)), record.to_string())?;
    Ok(())
}

fn envelope(case: &Case) -> Result<ArtifactEnvelope> {
    let graph = match case.programs.as_slice() {
        [only] => ProgramGraph::from_program("node0", only.clone())?,
        several => chain(several)?,
    };
    let facts = ExternalFacts::new(Digest([0; 32]), BTreeMap::new());
    let budget = SearchBudget::new(64, 1_000_000, 0, 0, 60_000_000_000);
    let artifact = compile(&CompileRequest::new(graph, facts, budget, 1 << 26).validate()?)?;
    let compiler = vyre_driver::backend::backend_registration(vyre_driver_wgpu::WGPU_BACKEND_ID)?.target_compiler()?;
    if artifact.fusion().len() == 1 {
        return Ok(attach_target(artifact, compiler.as_ref())?);
    }
    attach_several(artifact, compiler.as_ref())
}

/// vyre refuses a payload in which two entries are called `main`, so these are called `main0`, `main1` and so on.
/// The Go tests take the numbers off again.
fn attach_several(artifact: Artifact, compiler: &dyn TargetCompiler) -> Result<ArtifactEnvelope> {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let (format, profile) = (compiler.format().clone(), compiler.profile().clone());
    let payload = compile_selected_modules(&artifact, format, profile, |selected, _| {
        let module = vyre_emit_naga::emit(&selected.descriptor).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        let wgsl = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).unwrap();
        let workgroup_size = selected.descriptor.dispatch.workgroup_size;
        Ok(EmittedTargetModule {
            entry_point: format!("main{}", selected.group.0),
            grid_size: [selected.logical_element_count.div_ceil(workgroup_size[0]), 1, 1],
            dynamic_shared_bytes: 0,
            workgroup_size,
            resource_bindings: selected.canonical_bindings.clone(),
            bytes: json!({"schema_version": 2, "wgsl": wgsl}).to_string().into_bytes(),
        })
    })?;
    let mut envelope = ArtifactEnvelope::new(artifact);
    envelope.attach_target_payload(payload)?;
    Ok(envelope)
}

/// Links programs by buffer name. What the last one writes is output, and what the others write is intermediate.
fn chain(programs: &[Program]) -> Result<ProgramGraph> {
    let mut graph = ProgramGraph::new();
    for (position, program) in programs.iter().enumerate() {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for buffer in program.buffers().iter().filter(|b| is_reference_input(b) || is_reference_output(b)) {
            let name = buffer.name().to_string();
            let is_result = position + 1 == programs.len() && !is_reference_input(buffer);
            let contract = ValueContract {
                dtype: buffer.element(),
                shape: vec![ShapeDim::Known(buffer.count().into())],
                access: buffer.access(),
                lifetime: if is_result { ValueLifetime::Output } else { ValueLifetime::Invocation },
            };
            if !is_reference_input(buffer) {
                outputs.push(GraphOutput { buffer: name.clone(), name, contract, retained_successor_of: None });
                continue;
            }
            let value = match graph.values().iter().find(|value| value.name == name) {
                Some(value) => value.id,
                None => graph.add_external_value(&name, contract.clone())?,
            };
            inputs.push(GraphInput { buffer: name, value, contract });
        }
        graph.add_node(format!("node{position}"), program.clone(), inputs, outputs)?;
    }
    Ok(graph)
}

/// Runs the programs in turn and returns what the last one writes.
fn evaluate(programs: &[Program], inputs: &Values, grid: [u32; 3]) -> Result<Values> {
    let mut state = inputs.clone();
    let mut results = Values::new();
    for program in programs {
        let mut arguments = Vec::new();
        for buffer in program.buffers().iter().filter(|b| is_reference_input(b)) {
            let bytes = state.get(buffer.name()).ok_or(format!("no input for {}", buffer.name()))?;
            arguments.push(Value::from(bytes.clone()));
        }
        let names = program.buffers().iter().filter(|b| is_reference_output(b)).map(|b| b.name().to_string());
        let outputs = reference_eval_with_grid(program, &arguments, grid)?;
        results = names.zip(outputs.iter().map(Value::to_bytes)).collect();
        state.extend(results.clone());
    }
    Ok(results)
}

/// The reference reports a trap only as text.
fn trap(message: &str) -> Option<Json> {
    let (address, rest) = message.split_once("trapped: address=")?.1.split_once(", tag=`")?;
    Some(json!({"address": address.parse::<u32>().ok()?, "tag": rest.split_once('`')?.0}))
}

fn hex(values: &Values) -> Json {
    let digits = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    values.iter().map(|(name, bytes)| (name.clone(), digits(bytes).into())).collect::<Map<_, _>>().into()
}
